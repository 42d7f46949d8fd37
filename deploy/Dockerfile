# Build the product first, then: docker build -t rowferry -f deploy/Dockerfile deploy/target/rowferry
FROM eclipse-temurin:17-jre

COPY . /opt/rowferry
RUN useradd --uid 10001 --user-group --home-dir /var/lib/rowferry --create-home rowferry

ENV ROWFERRY_DATA_DIR=/var/lib/rowferry
ENV SERVER_ADDRESS=0.0.0.0
ENV SERVER_PORT=8080

USER 10001:10001
WORKDIR /var/lib/rowferry
EXPOSE 8080

# The argument picks the role: api, worker or cdc. Any other is the command line's.
ENTRYPOINT ["/opt/rowferry/bin/rowferry"]
CMD ["--help"]
