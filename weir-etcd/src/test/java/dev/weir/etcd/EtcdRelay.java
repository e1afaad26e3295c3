package dev.weir.etcd;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;

/** A network path to a port on loopback, which can fall silent without closing anything. */
final class EtcdRelay implements AutoCloseable {
  private final ServerSocket server = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  /** Odd while stalled. A connection from before a resumption stays dead, as behind a NAT. */
  private final AtomicInteger era = new AtomicInteger();

  EtcdRelay(int port) throws IOException {
    threads.submit(
        () -> {
          while (true) {
            Socket near = server.accept();
            Socket far = new Socket(InetAddress.getLoopbackAddress(), port);
            sockets.addAll(List.of(near, far));
            int born = era.get();
            threads.submit(() -> carry(near, far, born));
            threads.submit(() -> carry(far, near, born));
          }
        });
  }

  private Void carry(Socket from, Socket to, int born) throws IOException {
    byte[] buffer = new byte[8192];
    for (int count; (count = from.getInputStream().read(buffer)) >= 0; ) {
      if (isAlive(born)) {
        to.getOutputStream().write(buffer, 0, count);
      }
    }
    if (isAlive(born)) {
      to.close();
    }
    return null;
  }

  private boolean isAlive(int born) {
    return born % 2 == 0 && era.get() == born;
  }

  String url() {
    return "http://127.0.0.1:" + server.getLocalPort();
  }

  void stall() {
    era.incrementAndGet();
  }

  void resume() {
    era.incrementAndGet();
  }

  @Override
  public void close() throws IOException {
    server.close();
    for (Socket socket : sockets) {
      socket.close();
    }
    threads.shutdownNow();
  }
}
