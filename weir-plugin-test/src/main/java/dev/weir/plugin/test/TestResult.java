package dev.weir.plugin.test;

import dev.weir.plugin.Response;
import dev.weir.plugin.Subrequest;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What became of one request.
 *
 * @param response what the client got
 * @param forwarded what an upstream received, unless the request ended before that
 * @param client the client's name, which limits that are {@code per: client} would use
 * @param attributes what the filter set with {@link FilterContext#setAttribute}
 * @param subrequests what the filter sent, in order
 */
public record TestResult(
    Response response,
    Optional<TestRequest> forwarded,
    Optional<String> client,
    Map<String, String> attributes,
    List<Subrequest> subrequests) {}
