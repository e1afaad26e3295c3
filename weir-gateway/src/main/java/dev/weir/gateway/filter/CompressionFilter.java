package dev.weir.gateway.filter;

import dev.weir.gateway.budget.EventLoopResourceBudget;
import dev.weir.gateway.coding.AcceptEncoding;
import dev.weir.gateway.coding.CompressingTransformer;
import dev.weir.gateway.coding.ContentEncoding;
import dev.weir.gateway.coding.ResponseCoding;
import dev.weir.gateway.http.FilterHeaders;
import dev.weir.plugin.Filter;
import dev.weir.plugin.FilterContext;
import dev.weir.plugin.Headers;
import dev.weir.plugin.OutgoingResponse;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A route's {@code compress}. It must come after every other filter that sees the response. */
record CompressionFilter(List<ResponseCoding> codings) implements Filter {
  private static final int MAX_PLAIN_BYTES = 1000;
  private static final List<ResponseCoding> SMALLEST = List.of(ResponseCoding.GZIP);

  private static final Set<String> OTHER_TEXT_TYPES =
      Set.of(
          "application/json",
          "application/javascript",
          "application/x-javascript",
          "application/xml",
          "application/yaml",
          "application/x-yaml",
          "application/x-ndjson",
          "application/ndjson",
          "application/jsonl",
          "application/json-seq",
          "application/graphql",
          "application/wasm",
          "font/ttf",
          "font/otf");

  /** These vouch for the bytes as they are, and may be signed. */
  private static final List<String> DIGESTS =
      List.of("Content-Digest", "Repr-Digest", "Digest", "Content-MD5");

  @Override
  public void onResponse(FilterContext context, OutgoingResponse response) {
    BuiltInFilterContext gateway = BuiltInFilterContext.of(context);
    if (!gateway.servesClient() || gateway.head().isGrpc() || !mayVary(response)) {
      return;
    }
    Headers request = context.request().headers();
    Headers headers = response.headers();
    if (!hasMember(headers, "Vary", "accept-encoding") && !hasMember(headers, "Vary", "*")) {
      List<String> others = headers.getAll("Vary");
      headers.set(
          "Vary", String.join(", ", others) + (others.isEmpty() ? "" : ", ") + "Accept-Encoding");
    }
    if (response.status() == 304) {
      repeatWeakTag(request, headers);
    } else if (response.status() != 206 && !forbidsTransform(request)) {
      compress(gateway, response, request.getAll("Accept-Encoding"));
    }
  }

  private void compress(
      BuiltInFilterContext gateway, OutgoingResponse response, List<String> accepted) {
    EventLoopResourceBudget budget = gateway.loop().budget();
    ResponseCoding coding =
        budget.areCompressorsScarce() && AcceptEncoding.choose(accepted, SMALLEST) != null
            ? ResponseCoding.GZIP
            : AcceptEncoding.choose(accepted, codings);
    if (coding != null
        && budget.reserveCompressor(gateway.ticket().context().address(), coding.nativeBytes())) {
      response.transformBody(
          new CompressingTransformer(
              coding,
              response.contentLength(),
              () -> budget.releaseCompressor(coding.nativeBytes())));
      response.headers().set("Content-Encoding", coding.token());
    }
  }

  /** Whether some client would get this resource compressed. A 304 need not say its type. */
  private static boolean mayVary(OutgoingResponse response) {
    int status = response.status();
    Headers headers = response.headers();
    String type = headers.get("Content-Type");
    long length = response.contentLength();
    boolean small = length >= 0 && length <= MAX_PLAIN_BYTES && status != 304 && status != 206;
    return !small
        && status != 101
        && status != 204
        && status != 205
        && (type == null ? status == 304 : isText(type))
        && ContentEncoding.of(FilterHeaders.listOf(headers)) == ContentEncoding.IDENTITY
        && !forbidsTransform(headers)
        && DIGESTS.stream().allMatch(name -> headers.get(name) == null);
  }

  /**
   * An event stream would hold a compressor for hours to gain little on each small event. gRPC and
   * Connect streams compress their own messages.
   */
  private static boolean isText(String contentType) {
    String type = contentType.split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    if (type.equals("text/event-stream")
        || type.startsWith("application/grpc")
        || type.startsWith("application/connect+")) {
      return false;
    }
    return type.startsWith("text/")
        || OTHER_TEXT_TYPES.contains(type)
        || type.endsWith("+json")
        || type.endsWith("+xml")
        || type.endsWith("+yaml");
  }

  /** A client that holds the compressed response knows it by the weak form of its tag. */
  private static void repeatWeakTag(Headers request, Headers response) {
    String tag = response.get("ETag");
    if (tag != null && String.join(",", request.getAll("If-None-Match")).contains("W/" + tag)) {
      response.set("ETag", "W/" + tag);
    }
  }

  private static boolean forbidsTransform(Headers headers) {
    return hasMember(headers, "Cache-Control", "no-transform");
  }

  private static boolean hasMember(Headers headers, String name, String member) {
    for (String line : headers.getAll(name)) {
      for (String each : line.split(",", -1)) {
        if (each.strip().equalsIgnoreCase(member)) {
          return true;
        }
      }
    }
    return false;
  }
}
