<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.rowferry</groupId>
    <artifactId>rowferry</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>rowferry-deploy</artifactId>
  <description>Lays out the product, and holds the system tests and the benchmark that run it.</description>

  <properties>
    <rowferry.home>${project.build.directory}/rowferry</rowferry.home>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.rowferry</groupId>
      <artifactId>rowferry-cli</artifactId>
    </dependency>
    <dependency>
      <groupId>io.rowferry</groupId>
      <artifactId>rowferry-local-servers</artifactId>
    </dependency>
    <!-- Only so that these are built before the layout; their libraries stay off this class path. -->
    <dependency>
      <groupId>io.rowferry</groupId>
      <artifactId>rowferry-worker-app</artifactId>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.rowferry</groupId>
      <artifactId>rowferry-starter-api</artifactId>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>io.rowferry</groupId>
      <artifactId>rowferry-java-servers</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <scope>test</scope>
      <exclusions>
        <!-- It would download a browser. -->
        <exclusion>
          <groupId>org.seleniumhq.selenium</groupId>
          <artifactId>selenium-manager</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Named first, so that in the package phase the jar is made before the layout. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <execution>
            <id>layout</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <ant antfile="${project.basedir}/src/main/layout.xml"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- The tests here run the packaged product, so they come after the package phase. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <phase>integration-test</phase>
          </execution>
        </executions>
        <configuration>
          <!-- These tests mostly wait for time-outs. This order starts the slowest early. -->
          <forkCount>2</forkCount>
          <runOrder>reversealphabetical</runOrder>
          <systemPropertyVariables>
            <rowferry.logs>target/system-test-logs-${surefire.forkNumber}</rowferry.logs>
            <rowferry.home>${rowferry.home}</rowferry.home>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
