# A ground station on several pods. See docs/install.md for the two secrets.
apiVersion: v1
kind: Service
metadata:
  name: bergwatch
spec:
  # Headless: the name resolves to every ready pod, and clients balance between them.
  clusterIP: None
  selector:
    app: bergwatch
  ports:
    - name: grpc
      port: 50051
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: bergwatch
spec:
  replicas: 3
  selector:
    matchLabels:
      app: bergwatch
  template:
    metadata:
      labels:
        app: bergwatch
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: bergwatch
          image: bergwatch:0.2.0
          ports:
            - name: grpc
              containerPort: 50051
          # Kubernetes' own gRPC probe cannot speak TLS.
          readinessProbe: &status
            exec:
              command: [bergwatch, status, --credentials, /etc/bergwatch/viewer]
            periodSeconds: 15
            timeoutSeconds: 10
          livenessProbe:
            <<: *status
            initialDelaySeconds: 20
            periodSeconds: 60
          resources:
            requests: { cpu: "2", memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: state, mountPath: /var/lib/bergwatch }
            - { name: server, mountPath: /etc/bergwatch/server, readOnly: true }
            - { name: viewer, mountPath: /etc/bergwatch/viewer, readOnly: true }
      volumes:
        - name: state
          emptyDir: {}
        - name: server
          secret: { secretName: bergwatch-server, defaultMode: 0440 }
        - name: viewer
          secret: { secretName: bergwatch-viewer, defaultMode: 0440 }
