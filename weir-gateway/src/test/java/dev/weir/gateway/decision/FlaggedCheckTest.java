package dev.weir.gateway.decision;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.abuse.AbuseRequestSample;
import dev.weir.abuse.FlaggedClient;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FlaggedCheckTest extends DecisionFixture {
  @Test
  void checksAreWatchedWithoutAStatusAndAFlaggedCallersAreRefused() throws IOException {
    start(SERVICE + "abuse: { rate: 1/min, mode: enforce }\n");
    FlaggedClient caller = FlaggedClient.parse("192.0.2.1");
    assertThat(checks(2, "POST /Login?next=1", CALLER)).containsOnly(200);
    gateway.engine().flags().raise(Map.of(caller, "it guesses"), clock.nanos());
    assertThat(checks(2, "POST /login", CALLER)).containsExactly(200, 429);
    List<AbuseRequestSample> visits = new ArrayList<>();
    gateway.engine().finishedRequests().drainTo(visits::add);
    AbuseRequestSample visit = new AbuseRequestSample(caller, clock.nanos(), "POST", "/login", 0);
    assertThat(visits).containsExactly(visit, visit);
  }
}
