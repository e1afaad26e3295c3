package dev.weir.route;

import dev.weir.request.Address;
import dev.weir.request.Request;
import dev.weir.request.Target;
import java.util.Iterator;
import java.util.List;

/** A request for tests, from a line such as {@code GET /a} and header lines. */
record Sent(String method, String target, Address peer, List<String> lines) implements Request {
  static Sent of(String line, String... headers) {
    String[] words = line.split(" ");
    return new Sent(words[0], words[1], Address.parse("203.0.113.9"), List.of(headers));
  }

  Sent from(String address) {
    return new Sent(method, target, Address.parse(address), lines);
  }

  Target parsed() {
    return Target.parse(target);
  }

  Origin origin() {
    return new Origin(peer, false);
  }

  @Override
  public CharSequence host() {
    Iterator<String> hosts = header("host");
    return hosts.hasNext() ? hosts.next() : null;
  }

  @Override
  public Iterator<String> header(String name) {
    return lines.stream()
        .filter(line -> line.startsWith(name + ": "))
        .map(line -> line.substring(name.length() + 2))
        .iterator();
  }
}
