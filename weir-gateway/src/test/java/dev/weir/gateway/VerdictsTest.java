package dev.weir.gateway;

import dev.weir.gateway.kit.GatewayFixture;
import dev.weir.gateway.kit.Table;
import dev.weir.testkit.DecisionTable;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class VerdictsTest extends GatewayFixture {
  @Test
  void theProxyAgreesWithTheTable() throws IOException {
    backend.answering(200, "ok");
    start(DecisionTable.policy(backend.url()));
    Table.passThrough(
        clock,
        row -> ask(row.method() + " " + row.target(), Table.fields(row, "Host: " + row.host())));
  }
}
