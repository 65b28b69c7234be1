<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.restitch</groupId>
    <artifactId>restitch-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>restitch-examples</artifactId>
  <description>rdmadump, and short programs that each show one use.</description>

  <dependencies>
    <dependency>
      <groupId>io.restitch</groupId>
      <artifactId>restitch-rdma-wire</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>4.7.7</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
      <version>2.20.0</version>
    </dependency>
  </dependencies>
</project>
