<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rowferry</groupId>
    <artifactId>rowferry</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>rowferry-connector-jdbc</artifactId>
  <description>Any other database, through a JDBC driver that the user supplies.</description>

  <dependencies>
    <dependency>
      <groupId>io.rowferry</groupId>
      <artifactId>rowferry-connector-sql</artifactId>
    </dependency>
  </dependencies>
</project>
