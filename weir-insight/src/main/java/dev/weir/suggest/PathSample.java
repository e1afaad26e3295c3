package dev.weir.suggest;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * An even sample of the paths that the site really serves, the same on every run. Reads and writes
 * are sampled apart, so that a rare login is not lost among page views.
 */
final class PathSample {
  private static final int SIZE = 40_000;
  private static final int LONGEST_PATH = 300;

  private final Reservoir reads = new Reservoir();
  private final Reservoir writes = new Reservoir();

  private static final class Reservoir {
    final List<String> paths = new ArrayList<>();
    final Random random = new Random(1);
    long seen;

    void add(String path) {
      if (++seen <= SIZE) {
        paths.add(path);
        return;
      }
      long place = (long) (random.nextDouble() * seen);
      if (place < SIZE) {
        paths.set((int) place, path);
      }
    }

    void addTo(PathTree tree, boolean isWrite) {
      paths.forEach(path -> tree.add(path, isWrite, (double) seen / paths.size()));
    }
  }

  /** Takes a canonical path. */
  void add(String path, boolean isWrite, int status) {
    if (path.length() <= LONGEST_PATH && showsThatPathExists(status, isWrite)) {
      (isWrite ? writes : reads).add(path);
    }
  }

  /** A scanner's guess gets 404, or what any path would: a redirect, 403, or a wall's 401. */
  private static boolean showsThatPathExists(int status, boolean isWrite) {
    return switch (status) {
      case 101, 304, 409, 422 -> true;
      case 302, 303, 401 -> isWrite;
      default -> status / 100 == 2;
    };
  }

  PathTree tree() {
    PathTree tree = new PathTree();
    reads.addTo(tree, false);
    writes.addTo(tree, true);
    tree.foldNames();
    return tree;
  }
}
