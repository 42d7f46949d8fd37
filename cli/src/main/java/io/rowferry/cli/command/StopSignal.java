package io.rowferry.cli.command;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.IntSupplier;

/** Turns SIGINT and SIGTERM into an orderly end with the command's own exit code. */
public final class StopSignal {
  private final CompletableFuture<Integer> exitCode = new CompletableFuture<>();
  private final List<Runnable> stoppers = new CopyOnWriteArrayList<>();
  private volatile boolean received;

  /** Registers an action to run on a signal. The process then lives until the command returns. */
  public void onStop(Runnable stopper) {
    stoppers.add(stopper);
  }

  public boolean wasReceived() {
    return received;
  }

  public void runAndExit(IntSupplier command) {
    Runtime.getRuntime().addShutdownHook(new Thread(this::shutDown, "rowferry-stop"));
    try {
      exitCode.complete(command.getAsInt());
    } finally {
      exitCode.complete(1);
    }
    System.exit(exitCode.join());
  }

  private void shutDown() {
    if (exitCode.isDone()) {
      return;
    }
    received = true;
    stoppers.forEach(Runnable::run);
    // After a signal, only halt can choose the exit code.
    Runtime.getRuntime().halt(stoppers.isEmpty() ? 1 : exitCode.join());
  }
}
