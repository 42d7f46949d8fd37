<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.rowferry</groupId>
    <artifactId>rowferry</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>rowferry-cli</artifactId>
  <description>The command line: runs a job in-process, or launches the roles.</description>

  <dependencies>
    <dependency>
      <groupId>io.rowferry</groupId>
      <artifactId>rowferry-activities</artifactId>
    </dependency>
    <dependency>
      <groupId>io.rowferry</groupId>
      <artifactId>rowferry-connectors</artifactId>
      <type>pom</type>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.rowferry</groupId>
      <artifactId>rowferry-local-servers</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>org.yaml</groupId>
      <artifactId>snakeyaml</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.rowferry</groupId>
      <artifactId>rowferry-test-servers</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
