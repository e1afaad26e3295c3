package dev.weir.gateway.upstream;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** A DNS server on loopback that answers A and AAAA queries, with a TTL of 10 seconds. */
final class NameServer implements AutoCloseable {
  private static final int HEADER_BYTES = 12;
  private static final short A = 1;

  final AtomicInteger queries = new AtomicInteger();
  private final DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());
  private final Map<String, List<String>> names = new ConcurrentHashMap<>();
  private volatile CountDownLatch gate = new CountDownLatch(0);

  NameServer() throws IOException {
    Thread thread = new Thread(this::serve);
    thread.setDaemon(true);
    thread.start();
  }

  String address() {
    return "127.0.0.1:" + socket.getLocalPort();
  }

  /** With no addresses the name is unknown. */
  void set(String name, String... addresses) {
    names.put(name + ".", List.of(addresses));
  }

  /** Holds every answer until the latch is counted down. */
  CountDownLatch hold() {
    gate = new CountDownLatch(1);
    return gate;
  }

  private void serve() {
    try {
      while (true) {
        DatagramPacket packet = new DatagramPacket(new byte[512], 512);
        socket.receive(packet);
        gate.await();
        ByteBuffer answer = answer(ByteBuffer.wrap(packet.getData()));
        queries.incrementAndGet();
        packet.setData(answer.array(), 0, answer.position());
        socket.send(packet);
      }
    } catch (IOException | InterruptedException closed) {
      // The test is over.
    }
  }

  /** Turns a query into its answer, in place. */
  private ByteBuffer answer(ByteBuffer message) throws IOException {
    StringBuilder name = new StringBuilder();
    message.position(HEADER_BYTES);
    for (int length = message.get(); length > 0; length = message.get()) {
      byte[] label = new byte[length];
      message.get(label);
      name.append(new String(label, US_ASCII).toLowerCase(Locale.ROOT)).append('.');
    }
    short type = message.getShort();
    short internet = message.getShort();
    List<String> addresses = names.getOrDefault(name.toString(), List.of());
    short count = 0;
    for (String address : addresses) {
      byte[] bytes = InetAddress.getByName(address).getAddress();
      if ((bytes.length == 4) == (type == A)) {
        message.putShort((short) (0xC000 | HEADER_BYTES)).putShort(type).putShort(internet);
        message.putInt(10).putShort((short) bytes.length).put(bytes);
        count++;
      }
    }
    short flags = (short) (addresses.isEmpty() ? 0x8183 : 0x8180);
    return message.putShort(2, flags).putShort(6, count).putInt(8, 0);
  }

  @Override
  public void close() {
    socket.close();
  }
}
