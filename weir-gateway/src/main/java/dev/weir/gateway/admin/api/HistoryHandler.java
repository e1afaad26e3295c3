package dev.weir.gateway.admin.api;

import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminHandler;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.gateway.admin.AdminResponse;
import dev.weir.gateway.admin.api.TrafficHistory.HistoryPoint;
import dev.weir.json.StructuredOutput;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code GET /api/history}. */
record HistoryHandler(AdminGatewayState node, TrafficHistory history) implements AdminHandler {
  private static final int ROUTES_SHOWN = 100;

  @Override
  public AdminResponse handle(AdminRequest request) throws AdminException {
    List<HistoryPoint> points = history.after(request.number("since", 0, Long.MAX_VALUE));
    String asked = request.query("route");
    if (asked != null && !node.meters().routes().containsKey(asked)) {
      throw new AdminException(404, "The policy has no route of that name.");
    }
    StructuredOutput routes = new StructuredOutput();
    for (String route : asked == null ? busiest(points) : List.of(asked)) {
      routes.with(route, series(points, point -> point.of(route)));
    }
    return AdminResponse.json(
        new StructuredOutput()
            .with("times", points.stream().map(HistoryPoint::epochMillis).toList())
            .with("total", series(points, HistoryPoint::total))
            .with("routes", routes));
  }

  private static List<String> busiest(List<HistoryPoint> points) {
    Map<String, Long> requests = new TreeMap<>();
    for (HistoryPoint point : points) {
      point.routes().forEach((name, each) -> requests.merge(name, each.requests(), Long::sum));
    }
    return requests.entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(ROUTES_SHOWN)
        .map(Map.Entry::getKey)
        .toList();
  }

  private static StructuredOutput series(
      List<HistoryPoint> points, Function<HistoryPoint, @Nullable TrafficStats> part) {
    StructuredOutput series = new StructuredOutput();
    for (TrafficStats.OutcomeGroup group : TrafficStats.OutcomeGroup.values()) {
      series.with(group.label(), values(points, part, traffic -> traffic.count(group)));
    }
    return series
        .with("p50_ms", values(points, part, traffic -> traffic.millisAt(0.5)))
        .with("p99_ms", values(points, part, traffic -> traffic.millisAt(0.99)));
  }

  private static List<@Nullable Object> values(
      List<HistoryPoint> points,
      Function<HistoryPoint, @Nullable TrafficStats> part,
      Function<TrafficStats, @Nullable Object> measure) {
    List<@Nullable Object> values = new ArrayList<>();
    for (HistoryPoint point : points) {
      TrafficStats traffic = part.apply(point);
      values.add(traffic == null ? null : measure.apply(traffic));
    }
    return values;
  }
}
