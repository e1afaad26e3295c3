package dev.weir.gateway.admin.api;

import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.json.StructuredOutput;
import dev.weir.request.Latin1Text;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Which rows of a table the status shows, so that its size does not follow the policy's. */
record StatusTableRowSelector(String match, int rows) {
  private static final int USUAL_ROWS = 100;
  private static final int MAX_ROWS = 10_000;

  /** Those in trouble come first, then the busiest. */
  record RowRank(boolean troubled, double traffic) {
    private static final Comparator<RowRank> ORDER =
        Comparator.comparing(RowRank::troubled).thenComparingDouble(RowRank::traffic).reversed();
  }

  /** One of the status's tables. */
  interface StatusTable<T> {
    List<T> all();

    String name(T item);

    RowRank rank(T item);

    StructuredOutput row(T item);
  }

  record SelectedRows(int matched, List<StructuredOutput> rows) {}

  static StatusTableRowSelector of(AdminRequest request) throws AdminException {
    return new StatusTableRowSelector(
        Latin1Text.fold(Objects.requireNonNullElse(request.query("match"), "")),
        (int) request.number("rows", USUAL_ROWS, MAX_ROWS));
  }

  <T> SelectedRows from(StatusTable<T> table) {
    List<T> matched =
        table.all().stream()
            .filter(item -> Latin1Text.fold(table.name(item)).contains(match))
            .toList();
    List<T> chosen = matched.size() <= rows ? matched : foremost(matched, table::rank);
    return new SelectedRows(matched.size(), chosen.stream().map(table::row).toList());
  }

  /** In their own order, so that rows do not jump about between two looks. */
  private <T> List<T> foremost(List<T> items, Function<T, RowRank> rank) {
    List<RowRank> ranks = items.stream().map(rank).toList();
    return IntStream.range(0, items.size())
        .boxed()
        .sorted(Comparator.comparing(ranks::get, RowRank.ORDER))
        .limit(rows)
        .sorted()
        .map(items::get)
        .toList();
  }
}
