package dev.weir.plugin.test;

import static java.util.Objects.requireNonNullElse;

import dev.weir.plugin.FilterContext;
import dev.weir.plugin.Response;
import dev.weir.plugin.Subrequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The context of one request that a {@link FilterTester} runs. */
final class TestContext implements FilterContext {
  private final TestRequest request;
  private final Function<Subrequest, Response> responses;
  private final Map<String, String> attributes = new HashMap<>();
  private final Map<Class<?>, Object> states = new HashMap<>();
  private final List<Subrequest> subrequests = new CopyOnWriteArrayList<>();
  private @Nullable TestRequest forwarded;

  TestContext(TestRequest request, Function<Subrequest, Response> responses) {
    this.request = request;
    this.responses = responses;
  }

  void onForwarded(TestRequest sent) {
    forwarded = sent;
  }

  TestResult result(Response response) {
    return new TestResult(
        response,
        Optional.ofNullable(forwarded),
        Optional.ofNullable(client()),
        Map.copyOf(attributes),
        List.copyOf(subrequests));
  }

  @Override
  public TestRequest request() {
    return request;
  }

  @Override
  public String route() {
    return "test";
  }

  @Override
  public String requestId() {
    return requireNonNullElse(request.headers().get("X-Request-Id"), "test");
  }

  @Override
  public @Nullable String client() {
    return request.client();
  }

  @Override
  public void setClient(String name) {
    request.withClient(name);
  }

  @Override
  public @Nullable String claim(String name) {
    return request.claim(name);
  }

  @Override
  public @Nullable String attribute(String name) {
    return attributes.get(name);
  }

  @Override
  public void setAttribute(String name, String value) {
    attributes.put(name, value);
  }

  @Override
  public <T> @Nullable T state(Class<T> type) {
    return type.cast(states.get(type));
  }

  @Override
  public void setState(Object state) {
    states.put(state.getClass(), state);
  }

  @Override
  public CompletionStage<Response> send(Subrequest subrequest) {
    subrequests.add(subrequest);
    return CompletableFuture.completedFuture(responses.apply(subrequest));
  }

  @Override
  public <T> CompletionStage<T> runBlocking(Callable<T> work) {
    try {
      return CompletableFuture.completedFuture(work.call());
    } catch (Exception e) {
      return CompletableFuture.failedFuture(e);
    }
  }
}
