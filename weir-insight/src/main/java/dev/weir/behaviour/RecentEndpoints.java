package dev.weir.behaviour;

/** What one client has been asking for: its commonest actions, and its latest paths. */
final class RecentEndpoints {
  private static final int ACTIONS = 4;
  private static final int PATHS = 12;

  private final String[] actions = {"", "", "", ""};
  private final float[] volumes = new float[ACTIONS];
  private final int[] paths = new int[PATHS];
  private int nextPath;

  /** Whether the path with this hash is none of the latest. */
  boolean addPath(int hash) {
    for (int known : paths) {
      if (known == hash) {
        return false;
      }
    }
    paths[nextPath] = hash;
    nextPath = (nextPath + 1) % PATHS;
    return true;
  }

  /** A new action takes the place of the rarest, so no volume is ever overstated. */
  void addAction(String action) {
    int rarest = 0;
    for (int i = 0; i < ACTIONS; i++) {
      if (actions[i].equals(action)) {
        volumes[i]++;
        return;
      }
      rarest = volumes[i] < volumes[rarest] ? i : rarest;
    }
    actions[rarest] = action;
    volumes[rarest] = 1;
  }

  void fade(float left) {
    for (int i = 0; i < ACTIONS; i++) {
      volumes[i] *= left;
    }
  }

  String commonest() {
    return actions[top()];
  }

  double volumeOfCommonest() {
    return volumes[top()];
  }

  /** That of all its actions but the rarest, given the client's whole volume. */
  double volumeOfFew(double whole) {
    double few = 0;
    double rarest = whole;
    for (float volume : volumes) {
      few += volume;
      rarest = Math.min(rarest, volume);
    }
    return few - rarest;
  }

  private int top() {
    int top = 0;
    for (int i = 0; i < ACTIONS; i++) {
      top = volumes[i] > volumes[top] ? i : top;
    }
    return top;
  }
}
