package dev.weir.gateway.kit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One end of a socket that speaks HTTP/1 by hand, so that a test controls every byte. */
public final class Wire implements AutoCloseable {
  private final Socket socket;
  private final InputStream in;

  public Wire(Socket socket) {
    try {
      this.socket = socket;
      socket.setSoTimeout(20_000);
      socket.setTcpNoDelay(true);
      this.in = new BufferedInputStream(socket.getInputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static Wire to(int port) {
    try {
      return new Wire(new Socket(InetAddress.getLoopbackAddress(), port));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Connects from another loopback address, as another client would. */
  public static Wire from(String address, int port) {
    try {
      InetAddress source = InetAddress.getByName(address);
      return new Wire(new Socket(InetAddress.getLoopbackAddress(), port, source, 0));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A request's head, with a Host unless the fields have one. */
  public static String request(String line, String... fields) {
    StringBuilder head = new StringBuilder(line + " HTTP/1.1\r\n");
    if (Arrays.stream(fields).noneMatch(field -> field.startsWith("Host:"))) {
      head.append("Host: shop.test\r\n");
    }
    Arrays.stream(fields).forEach(field -> head.append(field).append("\r\n"));
    return head + "\r\n";
  }

  public static String response(int status, String body, String... fields) {
    StringBuilder head = new StringBuilder("HTTP/1.1 " + status + " Status\r\n");
    Arrays.stream(fields).forEach(field -> head.append(field).append("\r\n"));
    return head + "Content-Length: " + body.length() + "\r\n\r\n" + body;
  }

  public Socket socket() {
    return socket;
  }

  public InputStream in() {
    return in;
  }

  public Wire send(String text) {
    try {
      socket.getOutputStream().write(text.getBytes(ISO_8859_1));
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends a request with no body, and reads its answer. */
  public Message ask(String line, String... fields) {
    return send(request(line, fields)).read();
  }

  /** The next head, without its body. */
  public Message readHead() {
    String first = line();
    return new Message(first, fields(), "", List.of());
  }

  public Message read() {
    return readBody(readHead());
  }

  public Message readBody(Message head) {
    String length = head.header("Content-Length");
    if (length != null) {
      return new Message(head.line(), head.fields(), take(Integer.parseInt(length)), List.of());
    }
    if (head.header("Transfer-Encoding") == null) {
      return head;
    }
    StringBuilder body = new StringBuilder();
    for (String chunk = chunk(); !chunk.isEmpty(); chunk = chunk()) {
      body.append(chunk);
    }
    return new Message(head.line(), head.fields(), body.toString(), fields());
  }

  /** The next chunk's data, which is empty for the last. */
  public String chunk() {
    int size = Integer.parseInt(line(), 16);
    return size == 0 ? "" : take(size + 2).substring(0, size);
  }

  public String take(int count) {
    try {
      byte[] bytes = in.readNBytes(count);
      if (bytes.length < count) {
        throw new EOFException("closed after " + bytes.length + " of " + count + " bytes");
      }
      return new String(bytes, ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** All that is left, up to an orderly close. */
  public String rest() {
    try {
      return new String(in.readAllBytes(), ISO_8859_1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public boolean hasInput() {
    try {
      return in.available() > 0;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<String> fields() {
    List<String> fields = new ArrayList<>();
    for (String line = line(); !line.isEmpty(); line = line()) {
      fields.add(line);
    }
    return fields;
  }

  private String line() {
    StringBuilder line = new StringBuilder();
    for (String c = take(1); !c.equals("\n"); c = take(1)) {
      line.append(c);
    }
    return line.substring(0, line.length() - 1);
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
