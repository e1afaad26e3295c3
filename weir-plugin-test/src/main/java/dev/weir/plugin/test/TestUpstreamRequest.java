package dev.weir.plugin.test;

import dev.weir.plugin.BodyTransformer;
import dev.weir.plugin.Headers;
import dev.weir.plugin.UpstreamRequest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** An upstream's request while the filter under test may change it. */
final class TestUpstreamRequest implements UpstreamRequest {
  private final Headers headers = Headers.create();
  private final List<Supplier<BodyTransformer>> stages = new ArrayList<>();
  private String method;
  private String target;
  private byte[] body;

  TestUpstreamRequest(TestRequest request) {
    this.method = request.method();
    this.target = request.target();
    this.body = request.body();
    request.headers().forEach(headers::add);
  }

  TestRequest finish() throws Exception {
    for (Supplier<BodyTransformer> stage : stages) {
      body = TestBody.through(stage.get(), body);
    }
    TestRequest sent = TestRequest.of(method, target).withBody(body);
    headers.forEach(sent::withHeader);
    return sent;
  }

  @Override
  public String method() {
    return method;
  }

  @Override
  public void setMethod(String name) {
    method = name;
  }

  @Override
  public String target() {
    return target;
  }

  @Override
  public void setTarget(String pathAndQuery) {
    target = pathAndQuery;
  }

  @Override
  public Headers headers() {
    return headers;
  }

  @Override
  public void setBody(byte[] bytes) {
    stages.clear();
    body = bytes;
  }

  @Override
  public void transformBody(Supplier<BodyTransformer> transformers) {
    stages.add(transformers);
  }
}
