"""The bridge's own outputs: the web page, NMEA alerts and Signal K."""
