package io.rowferry.deploy;

import io.rowferry.servers.ClusterTools;
import io.rowferry.servers.Folders;
import io.rowferry.servers.Ports;
import io.rowferry.servers.Programs;
import io.rowferry.servers.ServerException;
import io.rowferry.servers.ServerProcess;
import io.rowferry.servers.TestServers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.util.Base64;
import java.util.List;
import java.util.UUID;

/** A real kube-apiserver on its etcd, with no node and no controller. */
final class ControlPlane implements AutoCloseable {
  private final Path folder = Folders.temporary("kubernetes");
  private final int port = Ports.free();
  private final String token = UUID.randomUUID().toString();
  private final ServerProcess etcd;
  private final ServerProcess server;

  ControlPlane() throws Exception {
    String clients = "http://" + Ports.HOST + ":" + Ports.free();
    String peers = "http://" + Ports.HOST + ":" + Ports.free();
    etcd =
        start(
            "etcd",
            "--data-dir=etcd",
            "--listen-client-urls=" + clients,
            "--advertise-client-urls=" + clients,
            "--listen-peer-urls=" + peers,
            "--initial-advertise-peer-urls=" + peers,
            "--initial-cluster=default=" + peers);
    byte[] key = KeyPairGenerator.getInstance("RSA").generateKeyPair().getPrivate().getEncoded();
    Files.writeString(
        folder.resolve("accounts.pem"),
        "-----BEGIN PRIVATE KEY-----\n"
            + Base64.getMimeEncoder().encodeToString(key)
            + "\n-----END PRIVATE KEY-----\n");
    Files.writeString(folder.resolve("tokens.csv"), token + ",tester,1,system:masters\n");
    server =
        start(
            "kube-apiserver",
            "--etcd-servers=" + clients,
            "--cert-dir=certificates",
            "--bind-address=" + Ports.HOST,
            "--secure-port=" + port,
            "--advertise-address=" + Ports.HOST,
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.0.0.0/24",
            "--token-auth-file=tokens.csv",
            "--service-account-issuer=tests",
            "--service-account-key-file=accounts.pem",
            "--service-account-signing-key-file=accounts.pem");
    server.awaitReady(this::isReady);
  }

  /**
   * Its output. It fails on any warning, such as of a pod that the namespace's policy would refuse.
   */
  String kubectl(String... arguments) {
    ProcessBuilder command =
        new ProcessBuilder(
            ClusterTools.kubernetes("kubectl").toString(),
            "--kubeconfig=/dev/null",
            "--cache-dir=" + folder.resolve("cache"),
            "--server=https://" + Ports.HOST + ":" + port,
            "--certificate-authority=" + folder.resolve("certificates/apiserver.crt"),
            "--token=" + token,
            "--warnings-as-errors");
    command.command().addAll(List.of(arguments));
    return Programs.run(command);
  }

  private boolean isReady() {
    try {
      return Ports.answers(port) && kubectl("get", "--raw=/readyz").contains("ok");
    } catch (ServerException starting) {
      return false;
    }
  }

  private ServerProcess start(String program, String... arguments) {
    ProcessBuilder command =
        new ProcessBuilder(TestServers.orSkip(() -> ClusterTools.kubernetes(program)).toString());
    command.command().addAll(List.of(arguments));
    return new ServerProcess(
        program,
        command.directory(folder.toFile()),
        folder.resolve(program + ".log"),
        "KILL",
        null);
  }

  @Override
  public void close() {
    server.kill();
    etcd.kill();
  }
}
