package dev.weir.route;

import dev.weir.request.IpAddress;
import dev.weir.request.RequestTarget;
import dev.weir.request.RequestView;
import java.util.Iterator;
import java.util.List;

/** A request for tests, from a line such as {@code GET /a} and header lines. */
record Sent(String method, String target, IpAddress peer, List<String> lines)
    implements RequestView {
  static Sent of(String line, String... headers) {
    String[] words = line.split(" ");
    return new Sent(words[0], words[1], IpAddress.parse("203.0.113.9"), List.of(headers));
  }

  Sent from(String address) {
    return new Sent(method, target, IpAddress.parse(address), lines);
  }

  RequestTarget parsed() {
    return RequestTarget.parse(target);
  }

  ResolvedClientOrigin origin() {
    return new ResolvedClientOrigin(peer, false);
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
