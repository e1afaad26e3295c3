package dev.weir.gateway.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.abuse.FlaggedClient;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FlagsTest extends DashboardFixture {
  private static final String MARKUP = "/<img/src=x/onerror=alert(1)>";

  @Test
  void aFlagShowsItsReasonAsTextAndAButtonLiftsIt() throws Exception {
    serve(SHOP + "abuse: { rate: 2/min }\n");
    gateway
        .engine()
        .flags()
        .raise(
            Map.of(
                FlaggedClient.parse("2001:db8::7"),
                "95% of its requests are GET " + MARKUP,
                FlaggedClient.parse("192.0.2.9"),
                "it calls like clockwork"),
            clock.nanos());
    assertThat(from("2001:db8::7", 5, "/stock")).containsOnly(200);
    openUnlocked("overview");
    page.sees("2 clients are flagged as abusive", "it refuses nobody");
    page.click("Clients");
    page.seesInCard("Flagged clients", "Would refuse", "2001:db8::/64", MARKUP, "15 min");
    assertThat(page.count("main img")).isZero();

    page.click("All flags (2)");
    page.click("Enforce: limit abuse");
    page.confirm("Enforce");
    assertThat(from("2001:db8::7", 1, "/stock")).containsExactly(429);
    page.sees("Each is limited to 2/min");
    page.click("Lift flag: client 2001:db8::/64");
    page.confirm("Lift flag");
    assertThat(from("2001:db8::7", 5, "/stock")).containsOnly(200);
    page.seesInCard("1 flag", "192.0.2.9");
    page.click("Overview");
    page.sees("The client 2001:db8::/64 is exempt from flags");
  }
}
