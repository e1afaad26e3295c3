package dev.weir.policy;

import java.util.List;

/** A set of HTTP statuses, written as {@code 401} or {@code 5xx}. */
public record HttpStatusSet(List<StatusRange> ranges) {
  public static final HttpStatusSet SERVER_ERRORS =
      new HttpStatusSet(List.of(new StatusRange(500, 599)));

  /** Both ends are included. */
  public record StatusRange(int first, int last) {}

  public boolean contains(int status) {
    for (int i = 0; i < ranges.size(); i++) {
      if (status >= ranges.get(i).first && status <= ranges.get(i).last) {
        return true;
      }
    }
    return false;
  }
}
