# From the repository's root: docker build -f deploy/Dockerfile -t bergwatch:0.2.0 .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/bergwatch && /opt/bergwatch/bin/pip install --no-cache-dir /source

FROM python:3.11-slim
COPY --from=build /opt/bergwatch /opt/bergwatch
RUN install -d -o 10001 -g 10001 -m 700 /var/lib/bergwatch
ENV PATH=/opt/bergwatch/bin:$PATH
USER 10001:10001
VOLUME /var/lib/bergwatch
EXPOSE 50051
ENTRYPOINT ["bergwatch"]
CMD ["serve", "--listen", "0.0.0.0:50051", "--state-dir", "/var/lib/bergwatch", "--credentials", "/etc/bergwatch/server"]
