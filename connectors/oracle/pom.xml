<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rowferry</groupId>
    <artifactId>rowferry</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>rowferry-connector-oracle</artifactId>
  <description>Oracle Database.</description>

  <dependencies>
    <dependency>
      <groupId>io.rowferry</groupId>
      <artifactId>rowferry-connector-sql</artifactId>
    </dependency>
    <dependency>
      <groupId>com.oracle.database.jdbc</groupId>
      <artifactId>ojdbc11</artifactId>
    </dependency>
    <!-- Without it, Oracle's driver connects to databases of only a few character sets. -->
    <dependency>
      <groupId>com.oracle.database.nls</groupId>
      <artifactId>orai18n</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>
</project>
