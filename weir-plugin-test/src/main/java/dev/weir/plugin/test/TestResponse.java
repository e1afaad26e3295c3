package dev.weir.plugin.test;

import dev.weir.plugin.BodyObserver;
import dev.weir.plugin.BodyTransformer;
import dev.weir.plugin.Headers;
import dev.weir.plugin.OutgoingResponse;
import dev.weir.plugin.Response;
import java.util.ArrayList;
import java.util.List;

/** A response while the filter under test may change it. */
final class TestResponse implements OutgoingResponse {
  private final Origin origin;
  private final Headers headers = Headers.create();
  private final byte[] body;
  private final List<BodyTransformer> stages = new ArrayList<>();
  private int status;
  private long contentLength;

  TestResponse(Response response, Origin origin) {
    this.origin = origin;
    this.status = response.status();
    this.body = response.body();
    this.contentLength = body.length;
    response.headers().forEach(headers::add);
  }

  Response finish() throws Exception {
    byte[] sent = body;
    for (BodyTransformer stage : stages) {
      sent = TestBody.through(stage, sent);
    }
    return new Response(status, headers, sent);
  }

  @Override
  public Origin origin() {
    return origin;
  }

  @Override
  public int status() {
    return status;
  }

  @Override
  public void setStatus(int code) {
    status = code;
  }

  @Override
  public Headers headers() {
    return headers;
  }

  @Override
  public long contentLength() {
    return contentLength;
  }

  @Override
  public void observeBody(BodyObserver observer) {
    stages.add(TestBody.showing(observer));
  }

  @Override
  public void transformBody(BodyTransformer transformer) {
    contentLength = -1;
    stages.add(transformer);
  }

  @Override
  public void transformWholeBody(BodyFunction function) {
    transformBody(BodyTransformer.ofWhole(TestBody.MAX_BUFFER_BYTES, function));
  }
}
