package dev.weir.gateway.admin;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The admin port's handlers. Thread-safe. A path may hold one {@code *}, which stands for any text,
 * slashes included. GET includes HEAD.
 */
public final class AdminRouter {
  /** For a body, unless its handler names another cap. */
  private static final int MAX_BODY_BYTES = 64 * 1024;

  /** What a request does, which decides who may send it. */
  enum AccessKind {
    /** Handled at once, on the port's loop, to anyone. */
    PROBE,
    PAGE,
    METRICS,
    READ,
    CHANGE
  }

  record AdminRoute(
      AccessKind kind, String method, String path, int maxBodyBytes, AdminHandler handler) {
    /** What the star stands for; null if this is not the entry's path. */
    @Nullable String nameIn(String asked) {
      int star = path.indexOf('*');
      if (star < 0) {
        return path.equals(asked) ? "" : null;
      }
      String suffix = path.substring(star + 1);
      return asked.length() >= path.length()
              && asked.regionMatches(0, path, 0, star)
              && asked.endsWith(suffix)
          ? asked.substring(star, asked.length() - suffix.length())
          : null;
    }
  }

  private final List<AdminRoute> entries = new CopyOnWriteArrayList<>();

  /**
   * A GET that anyone may send, from anywhere, so its response must say nothing of this gateway.
   */
  public void page(String path, AdminHandler handler) {
    add(AccessKind.PAGE, "GET", path, handler);
  }

  /** A POST that is as open as a page. */
  public void open(String path, int maxBodyBytes, AdminHandler handler) {
    entries.add(new AdminRoute(AccessKind.PAGE, "POST", path, maxBodyBytes, handler));
  }

  /** A request that changes nothing. */
  public void read(String method, String path, AdminHandler handler) {
    add(AccessKind.READ, method, path, handler);
  }

  /** A request that always needs the token. Its handler calls {@link AdminRequest#logChange}. */
  public void change(String method, String path, AdminHandler handler) {
    add(AccessKind.CHANGE, method, path, handler);
  }

  public void change(String method, String path, int maxBodyBytes, AdminHandler handler) {
    entries.add(new AdminRoute(AccessKind.CHANGE, method, path, maxBodyBytes, handler));
  }

  void add(AccessKind kind, String method, String path, AdminHandler handler) {
    entries.add(new AdminRoute(kind, method, path, MAX_BODY_BYTES, handler));
  }

  /** An entry for each method that this path has. */
  List<AdminRoute> at(String path) {
    return entries.stream().filter(entry -> entry.nameIn(path) != null).toList();
  }
}
