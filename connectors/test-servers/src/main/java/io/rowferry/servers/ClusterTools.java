package io.rowferry.servers;

import java.nio.file.Path;
import java.util.List;

/**
 * The programs with which the tests check the containers' files. Each is installed at its first
 * use.
 */
public final class ClusterTools {
  private static final Software COMPOSE =
      new Software(
          "docker-compose",
          "docker-compose",
          List.of("docker-compose"),
          "Put docker-compose on the PATH.");
  private static final Software KUBERNETES =
      new Software(
          "kubernetes",
          "kube-apiserver",
          List.of("kubernetes-server", "kubernetes-client", "etcd"),
          "Put kube-apiserver, kubectl and etcd on the PATH.");

  private ClusterTools() {}

  public static Path compose() {
    return COMPOSE.find("docker-compose");
  }

  /** {@code kube-apiserver}, {@code kubectl} or {@code etcd}. */
  public static Path kubernetes(String program) {
    return KUBERNETES.find(program);
  }
}
