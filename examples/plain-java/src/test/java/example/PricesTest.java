package example;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class PricesTest {
  @Test
  void theFourthCallInAMinuteIsNotMade() throws IOException {
    assertEquals(
        List.of("hat: 3.99", "?: the supplier failed", "cap: 3.99", "tie: not asked, RATE_LIMITED"),
        run("hat", "?", "cap", "tie"));
  }

  @Test
  void twoFailuresInARowOpenTheBreaker() throws IOException {
    assertEquals("hat: not asked, BREAKER_OPEN", run("?", "?", "hat").get(2));
  }

  private static List<String> run(String... items) throws IOException {
    PrintStream console = System.out;
    ByteArrayOutputStream printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed));
    try {
      Prices.main(items);
    } finally {
      System.setOut(console);
    }
    return printed.toString().lines().toList();
  }
}
