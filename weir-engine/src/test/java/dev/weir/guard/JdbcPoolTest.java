package dev.weir.guard;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.weir.testkit.Await;
import dev.weir.testkit.Postgres;
import dev.weir.time.FakeClock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/** The manual's example, with its policy, on a real pool and a real database. */
class JdbcPoolTest {
  private final FakeClock clock = new FakeClock();

  static final class Stock {
    private final DataSource pool;
    private final Guard guard;

    Stock(DataSource pool, Weir weir) {
      this.pool = pool;
      this.guard = weir.guard("stock");
    }

    int left(String sku) throws SQLException {
      return guard.call(() -> query(sku), cause -> -1);
    }

    private int query(String sku) throws SQLException {
      try (Connection connection = pool.getConnection();
          PreparedStatement select =
              connection.prepareStatement("select n from stock where sku = ?")) {
        select.setQueryTimeout(30);
        select.setString(1, sku);
        ResultSet row = select.executeQuery();
        return row.next() ? row.getInt(1) : 0;
      }
    }
  }

  @Test
  void slowQueriesOpenTheBreakerWhichSparesThePoolUntilTheDatabaseRecovers() throws Exception {
    String manual = Files.readString(Path.of("../docs/guides/java.md"));
    String policy = manual.split("## A JDBC pool")[1].split("```yaml")[1].split("```")[0];
    ExecutorService threads = Executors.newCachedThreadPool();
    try (Postgres database = new Postgres();
        HikariDataSource pool = new HikariDataSource();
        Weir weir = Weir.builder().clock(clock).parse(policy)) {
      database.execute("create table stock as select 'hat' as sku, 7 as n");
      pool.setJdbcUrl(database.url());
      pool.setUsername("weir");
      pool.setPassword(Postgres.PASSWORD);
      Stock stock = new Stock(pool, weir);
      assertThat(stock.left("hat")).isEqualTo(7);

      List<Future<Integer>> slow = new ArrayList<>();
      try (Connection migration = pool.getConnection()) {
        migration.setAutoCommit(false);
        migration.createStatement().execute("lock table stock");
        for (int i = 0; i < 4; i++) {
          slow.add(threads.submit(() -> stock.left("hat")));
        }
        Await.until(
            "the queries wait for the lock",
            () -> pool.getHikariPoolMXBean().getActiveConnections() == 5);
        clock.advance(Duration.ofSeconds(1));
        migration.commit();
        for (Future<Integer> query : slow) {
          assertThat(query.get(30, TimeUnit.SECONDS)).isEqualTo(7);
        }
      }
      assertThat(stock.left("hat")).as("the fallback's answer").isEqualTo(-1);

      clock.advance(Duration.ofSeconds(10));
      assertThat(stock.left("hat")).isEqualTo(7);
    } finally {
      threads.shutdownNow();
    }
  }
}
