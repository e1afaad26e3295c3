package example;

import dev.weir.RefusedException;
import dev.weir.guard.Guard;
import dev.weir.guard.Weir;
import java.io.IOException;
import java.nio.file.Path;

/** Asks a supplier for prices. Try: mvn -q compile exec:java -Dexec.args="hat ? cap tie" */
public final class Prices {
  private Prices() {}

  public static void main(String[] items) throws IOException {
    try (Weir weir = Weir.load(Path.of("weir.yaml"))) {
      Guard prices = weir.guard("prices");
      for (String item : items) {
        String price = prices.forClient("ann").call(() -> fetch(item), Prices::unknown);
        System.out.println(item + ": " + price);
      }
    }
  }

  /** Stands for a call over the network, which fails for "?". */
  private static String fetch(String item) throws IOException {
    if (item.equals("?")) {
      throw new IOException("the supplier failed");
    }
    return item.length() + ".99";
  }

  private static String unknown(Exception cause) {
    return cause instanceof RefusedException refusal
        ? "not asked, " + refusal.reason()
        : cause.getMessage();
  }
}
