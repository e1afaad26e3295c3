package dev.weir.plugin.test;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.plugin.Action;
import dev.weir.plugin.Failure;
import dev.weir.plugin.Filter;
import dev.weir.plugin.OutgoingResponse.Origin;
import dev.weir.plugin.Response;
import dev.weir.plugin.Subrequest;
import dev.weir.policy.PluginFilterSettings;
import dev.weir.policy.PolicyProblem;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Takes requests through the phases of one filter on the calling thread, with no socket.
 *
 * <pre>
 * try (FilterTester tester = FilterTester.of("require-team", "")) {
 *   assertEquals(400, tester.run(TestRequest.get("/orders")).response().status());
 * }
 * </pre>
 *
 * <p>What the filter throws reaches the test, where the gateway would respond with 500. Bodies
 * stream in parts of three bytes, so that a filter that depends on where they are split fails here.
 */
public final class FilterTester implements AutoCloseable {
  private final Filter filter;
  private Function<TestRequest, Response> upstream = request -> Response.of(200);
  private Function<Subrequest, Response> subrequests = request -> Response.of(502);
  private @Nullable Failure failure;

  private FilterTester(Filter filter) {
    this.filter = filter;
  }

  /** Tests a filter that you have made yourself. */
  public static FilterTester of(Filter filter) {
    return new FilterTester(filter);
  }

  /**
   * Finds the filter of this name as the gateway does, and makes it from these settings.
   *
   * @param settings the YAML under the filter's name in a policy; give an upstream as a URL
   * @throws IllegalArgumentException with the errors that {@code weir check} would list
   */
  public static FilterTester of(String name, String settings) throws Exception {
    String policy =
        "routes: { test: { path: /**, respond: { status: 200 } } }\nfilters:\n  %s:\n%s"
            .formatted(name, (settings.isBlank() ? "{}" : settings).indent(4));
    try {
      PluginFilterSettings entry =
          PolicyLoader.load(policy, name, variable -> null).policy().filters().get(0);
      return of(entry.factory().create(entry.settings()));
    } catch (PolicyException e) {
      throw new IllegalArgumentException(
          e.problems().stream().map(PolicyProblem::cause).collect(Collectors.joining("\n")), e);
    }
  }

  /** Sets how upstreams respond. By default they give an empty 200. */
  public FilterTester upstream(Function<TestRequest, Response> responses) {
    upstream = responses;
    return this;
  }

  /** Sets how subrequests are answered. By default they get 502, as from a server that is down. */
  public FilterTester subrequests(Function<Subrequest, Response> responses) {
    subrequests = responses;
    return this;
  }

  /** Has the route's own upstream fail in this way, so that {@link Filter#onFailure} runs. */
  public FilterTester failing(Failure how) {
    failure = how;
    return this;
  }

  /**
   * Runs one request to its end.
   *
   * @throws TimeoutException if the filter waits for longer than its {@link Filter#timeout}
   */
  public TestResult run(TestRequest request) throws Exception {
    TestContext context = new TestContext(request.copy(), subrequests);
    TestResponse response = respond(context);
    filter.onResponse(context, response);
    Response sent = response.finish();
    filter.onComplete(context, sent.status());
    return context.result(sent);
  }

  private TestResponse respond(TestContext context) throws Exception {
    Action action = resolve(filter.onRequest(context), context);
    return action instanceof Action.Continue
        ? forward(context, Origin.UPSTREAM)
        : ownResponse(action, Origin.GATEWAY);
  }

  private TestResponse forward(TestContext context, Origin origin) throws Exception {
    TestUpstreamRequest request = new TestUpstreamRequest(context.request());
    Action action = resolve(filter.onUpstreamRequest(context, request), context);
    if (!(action instanceof Action.Continue)) {
      return ownResponse(action, Origin.GATEWAY);
    }
    if (failure != null && origin == Origin.UPSTREAM) {
      return fallBack(context, failure);
    }
    TestRequest sent = request.finish();
    context.onForwarded(sent);
    return new TestResponse(upstream.apply(sent), origin);
  }

  private TestResponse fallBack(TestContext context, Failure how) throws Exception {
    Action action = resolve(filter.onFailure(context, how), context);
    if (action instanceof Action.Forward && how.canResend()) {
      return forward(context, Origin.FALLBACK);
    }
    return action instanceof Action.Respond
        ? ownResponse(action, Origin.FALLBACK)
        : new TestResponse(Response.of(how.status()), Origin.GATEWAY);
  }

  private static TestResponse ownResponse(Action action, Origin origin) {
    if (action instanceof Action.Respond respond) {
      return new TestResponse(respond.response(), origin);
    }
    throw new IllegalStateException(
        "A filter must give an Action, and forwardTo only in onFailure");
  }

  /** Follows the filter's pauses to the action that ends its phase. */
  private Action resolve(Action action, TestContext context) throws Exception {
    if (action instanceof Action.Await<?> await) {
      return resolve(resume(await), context);
    }
    if (action instanceof Action.ReadBody read) {
      byte[] body = context.request().body();
      return resolve(
          body.length > TestBody.MAX_BUFFER_BYTES ? read.otherwise() : read.then().apply(body),
          context);
    }
    return action;
  }

  private <T> Action resume(Action.Await<T> await) throws Exception {
    long nanos = filter.timeout().toNanos();
    return await.then().apply(await.stage().toCompletableFuture().get(nanos, NANOSECONDS));
  }

  @Override
  public void close() {
    filter.close();
  }
}
