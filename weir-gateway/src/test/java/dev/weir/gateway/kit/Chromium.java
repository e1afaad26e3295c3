package dev.weir.gateway.kit;

import java.util.ArrayList;
import java.util.List;

/** How tests start the installed Chromium: with no window, and no way out of this machine. */
public final class Chromium {
  private Chromium() {}

  public static List<String> flags() {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--no-proxy-server",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP weir.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"));
    if (System.getProperty("user.name").equals("root")) {
      flags.add("--no-sandbox");
    }
    return flags;
  }
}
