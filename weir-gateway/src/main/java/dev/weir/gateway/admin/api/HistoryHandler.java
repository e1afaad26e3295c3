package dev.weir.gateway.admin.api;

import dev.weir.gateway.admin.AdminAnswer;
import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.gateway.admin.Handler;
import dev.weir.gateway.admin.api.History.Point;
import dev.weir.json.Outline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code GET /api/history}. */
record HistoryHandler(Node node, History history) implements Handler {
  private static final int ROUTES_SHOWN = 100;

  @Override
  public AdminAnswer answer(AdminRequest request) throws AdminException {
    List<Point> points = history.after(request.number("since", 0, Long.MAX_VALUE));
    String asked = request.query("route");
    if (asked != null && !node.meters().routes().containsKey(asked)) {
      throw new AdminException(404, "The policy has no route of that name.");
    }
    Outline routes = new Outline();
    for (String route : asked == null ? busiest(points) : List.of(asked)) {
      routes.with(route, series(points, point -> point.of(route)));
    }
    return AdminAnswer.json(
        new Outline()
            .with("times", points.stream().map(Point::epochMillis).toList())
            .with("total", series(points, Point::total))
            .with("routes", routes));
  }

  private static List<String> busiest(List<Point> points) {
    Map<String, Long> requests = new TreeMap<>();
    for (Point point : points) {
      point.routes().forEach((name, each) -> requests.merge(name, each.requests(), Long::sum));
    }
    return requests.entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(ROUTES_SHOWN)
        .map(Map.Entry::getKey)
        .toList();
  }

  private static Outline series(List<Point> points, Function<Point, @Nullable Traffic> part) {
    Outline series = new Outline();
    for (Traffic.Fate fate : Traffic.Fate.values()) {
      series.with(fate.label(), values(points, part, traffic -> traffic.count(fate)));
    }
    return series
        .with("p50_ms", values(points, part, traffic -> traffic.millisAt(0.5)))
        .with("p99_ms", values(points, part, traffic -> traffic.millisAt(0.99)));
  }

  private static List<@Nullable Object> values(
      List<Point> points,
      Function<Point, @Nullable Traffic> part,
      Function<Traffic, @Nullable Object> measure) {
    List<@Nullable Object> values = new ArrayList<>();
    for (Point point : points) {
      Traffic traffic = part.apply(point);
      values.add(traffic == null ? null : measure.apply(traffic));
    }
    return values;
  }
}
