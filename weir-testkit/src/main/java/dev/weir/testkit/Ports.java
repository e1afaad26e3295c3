package dev.weir.testkit;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.atomic.AtomicInteger;

/** Ports on loopback for servers that cannot choose their own. */
public final class Ports {
  /**
   * Below the range that the system hands out itself, so that no connection takes one meanwhile.
   */
  private static final AtomicInteger NEXT =
      new AtomicInteger(15_000 + (int) (ProcessHandle.current().pid() % 80) * 200);

  private Ports() {}

  public static int free() {
    while (true) {
      int port = NEXT.getAndIncrement();
      if (!isListening(port)) {
        return port;
      }
    }
  }

  public static boolean isListening(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException refused) {
      return false;
    }
  }
}
