package dev.weir.gateway.proxy;

import dev.weir.gateway.http.FilterHeaders;
import dev.weir.gateway.http.HeaderList;
import dev.weir.gateway.http.HeaderNames;
import dev.weir.gateway.http.HeaderWriter;
import dev.weir.gateway.http.HttpStream;
import dev.weir.gateway.http.RequestHead;
import dev.weir.gateway.http.UpstreamStream;
import dev.weir.gateway.pipeline.BodyPipeline;
import dev.weir.gateway.pipeline.ConfiguredFilter;
import dev.weir.gateway.upstream.UpstreamServerLease;
import dev.weir.plugin.BodyTransformer;
import dev.weir.plugin.Headers;
import dev.weir.plugin.UpstreamRequest;
import dev.weir.route.PathRewrite;
import dev.weir.route.ReversePathRewrite;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.util.AsciiString;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The request that one upstream is sent. Its headers go straight from the client's to the wire
 * unless a filter asks for them.
 */
final class OutgoingRequest implements UpstreamRequest {
  private static final Pattern TARGET = Pattern.compile("/[!-~&&[^#]]*+");

  private record BodyChange(ConfiguredFilter owner, Supplier<BodyTransformer> transformers) {}

  private final Exchange exchange;

  /** The client's, but for a method or a length that a filter has changed. */
  private RequestHead head;

  private @Nullable String target;
  private boolean targetSet;
  private @Nullable PathRewrite rewrite;
  private @Nullable FilterHeaders headers;
  private List<BodyChange> bodyChanges = List.of();

  OutgoingRequest(Exchange exchange) {
    this.exchange = exchange;
    this.head = exchange.request;
  }

  RequestHead head() {
    return head;
  }

  @Override
  public String method() {
    return head.method();
  }

  @Override
  public void setMethod(String method) {
    HttpMethod parsed = HttpMethod.valueOf(method);
    boolean losesBody =
        parsed.equals(HttpMethod.HEAD) && !parsed.equals(exchange.request.httpMethod());
    if (losesBody || parsed.equals(HttpMethod.CONNECT)) {
      throw new IllegalArgumentException("A request cannot be turned into " + method);
    }
    head = head.with(parsed, head.contentLength(), head.hasBody());
  }

  @Override
  public String target() {
    return target != null ? target : exchange.ticket.context().target(null);
  }

  @Override
  public void setTarget(String target) {
    if (!TARGET.matcher(target).matches()) {
      throw new IllegalArgumentException("A target must start with / and be percent-encoded");
    }
    this.target = target;
    targetSet = true;
  }

  void rewritePath(PathRewrite by) {
    rewrite = by;
    target = exchange.ticket.context().target(by);
    ReversePathRewrite reverse =
        by.mayRemovePrefix() ? exchange.ticket.context().reversed(by) : null;
    String removed = reverse == null ? null : reverse.prefix();
    if (removed != null) {
      headers()
          .set(
              HeaderNames.FORWARDED_PREFIX.toString(),
              ForwardedHeaders.prefix(
                  exchange.request, exchange.ticket.context().isPeerTrusted(), removed));
    }
  }

  /** The policy's rewrite of the path, if there was one. */
  @Nullable PathRewrite rewrite() {
    return rewrite;
  }

  @Override
  public Headers headers() {
    if (headers == null) {
      headers = new FilterHeaders(new HeaderList());
      if (head.host() != null) {
        headers.add(HttpHeaderNames.HOST, head.host());
      }
      writeForwarded(headers);
    }
    return headers;
  }

  /** Whether a plugin may have asked for another resource than the client's URL names. */
  boolean isRetargeted() {
    String host = exchange.route.pluginsShapeStoredResponses ? host() : null;
    return targetSet
        || !head.equals(exchange.request)
        || (host != null && !host.equals(head.host()));
  }

  /** Null if each server is to be sent its own name. */
  @Nullable String host() {
    return headers == null ? head.host() : headers.list().get(HttpHeaderNames.HOST);
  }

  String host(UpstreamServerLease lease) {
    String named = host();
    return named != null ? named : lease.authority();
  }

  /** Whether the request, as it is sent, might log its connection in. */
  boolean logsIn() {
    HeaderList sent = headers == null ? head.headers() : headers.list();
    AsciiString name = HttpHeaderNames.AUTHORIZATION;
    for (int i = sent.indexOf(name, 0); i >= 0; i = sent.indexOf(name, i + 1)) {
      if (NtlmConnectionLogins.isLogin(sent.value(i))) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void setBody(byte[] body) {
    transformBody(() -> new BodyReplacement(body));
    head = head.with(head.httpMethod(), body.length, true);
  }

  @Override
  public void transformBody(Supplier<BodyTransformer> transformers) {
    bodyChanges = new ArrayList<>(bodyChanges);
    bodyChanges.add(new BodyChange(exchange.currentFilter(), transformers));
    if (head.hasBody()) {
      head = head.with(head.httpMethod(), HttpStream.UNKNOWN_LENGTH, true);
    }
  }

  /** Sends the headers, and gives what the body must go through on this attempt, if anything. */
  @Nullable BodyPipeline start(
      UpstreamStream stream, UpstreamServerLease lease, UpstreamStream.ResponseListener listener) {
    BodyPipeline body = bodyChanges.isEmpty() || !head.hasBody() ? null : newPipeline(stream);
    HeaderWriter out = stream.startRequest(head, target(), host(lease), listener);
    if (headers == null) {
      writeForwarded(out);
    } else {
      ForwardedHeaders.copyEndToEnd(headers.list(), out);
    }
    out.end();
    return body;
  }

  private BodyPipeline newPipeline(UpstreamStream stream) {
    BodyPipeline body = new BodyPipeline(exchange.loop, stream::sendData);
    for (BodyChange change : bodyChanges) {
      body.transform(change.owner, change.owner.call(exchange.loop, change.transformers::get));
    }
    return body;
  }

  private void writeForwarded(HeaderWriter out) {
    ForwardedHeaders.writeRequest(
        exchange.request,
        exchange.ticket.context().isPeerTrusted(),
        exchange.config.addressHeader,
        exchange.id(),
        exchange.trace == null ? out : exchange.trace.passOn(out));
  }

  @SuppressWarnings("ArrayRecordComponent")
  private record BodyReplacement(byte[] body) implements BodyTransformer {
    @Override
    public void onData(ByteBuffer data, Consumer<ByteBuffer> out) {}

    @Override
    public void onEnd(Consumer<ByteBuffer> out) {
      out.accept(ByteBuffer.wrap(body));
    }

    @Override
    public long heldBytes() {
      return body.length;
    }
  }
}
