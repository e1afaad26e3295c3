package dev.weir.gateway.clients;

import dev.weir.gateway.metrics.PrometheusSamples;
import dev.weir.identity.ClientTable;
import dev.weir.policy.ClientSettings;
import dev.weir.state.PrivateFiles;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the clients' table again and again, and hands on each good reading. Thread-safe. */
final class ClientTablePoller {
  private static final int FAULTS_SHOWN = 10;
  private static final Duration RETRY = Duration.ofSeconds(5);

  private final Consumer<ClientTable> sink;
  private final Consumer<String> warnings;

  private ClientSettings.@Nullable SqlSettings followed;

  /** The one thread whose readings count. One that is stuck in a driver holds up no other. */
  private @Nullable Thread reader;

  private volatile @Nullable ClientTableFile copy;

  /** Whether any rows serve, read or saved. */
  private boolean hasRows;

  private boolean triedCopy;
  private boolean savingFails;
  private @Nullable String failure;
  private Set<String> reported = Set.of();
  private long goodReads;
  private long failedReads;
  private long rows;
  private long skipped;
  private long clients;

  ClientTablePoller(Consumer<ClientTable> sink, Consumer<String> warnings) {
    this.sink = sink;
    this.warnings = warnings;
  }

  /** If the settings are new, reads by them from now on, and waits this long for the first read. */
  void follow(ClientSettings.SqlSettings sql, @Nullable ClientTableFile saved, Duration wait) {
    CountDownLatch firstRead = new CountDownLatch(1);
    synchronized (this) {
      copy = saved;
      if (sql.equals(followed)) {
        return;
      }
      close();
      followed = sql;
      triedCopy = false;
      reader = new DefaultThreadFactory("weir-clients", true).newThread(() -> poll(sql, firstRead));
      reader.start();
    }
    try {
      if (!firstRead.await(wait.toMillis(), TimeUnit.MILLISECONDS)) {
        recall();
        warnings.accept("clients.sql is still being read, and its rows will apply once it is");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  synchronized void close() {
    if (reader != null) {
      reader.interrupt();
      reader = null;
    }
  }

  synchronized List<MetricSnapshot> snapshots() {
    return List.of(
        PrometheusSamples.gauge(
                "weir_sql_clients", "Clients from the last good read of clients.sql.")
            .dataPoint(PrometheusSamples.level(clients))
            .build(),
        PrometheusSamples.gauge("weir_sql_rows", "Rows in the last good read of clients.sql.")
            .dataPoint(PrometheusSamples.level(rows - skipped, "result", "used"))
            .dataPoint(PrometheusSamples.level(skipped, "result", "skipped"))
            .build(),
        PrometheusSamples.counter("weir_sql_reads", "Reads of clients.sql.")
            .dataPoint(PrometheusSamples.count(goodReads, "result", "ok"))
            .dataPoint(PrometheusSamples.count(failedReads, "result", "failed"))
            .build());
  }

  private void poll(ClientSettings.SqlSettings sql, CountDownLatch firstRead) {
    ClientTableReader source = new ClientTableReader(sql);
    try {
      while (isWanted()) {
        boolean good = read(source, firstRead);
        Thread.sleep(Math.min(sql.every().toMillis(), good ? Long.MAX_VALUE : RETRY.toMillis()));
      }
    } catch (InterruptedException replaced) {
      Thread.currentThread().interrupt();
    }
  }

  private boolean read(ClientTableReader source, CountDownLatch firstRead) {
    ClientTableBuilder reading;
    try {
      reading = source.read();
      succeeded(reading);
    } catch (IOException | RuntimeException | LinkageError e) {
      failed(source.describe(e));
      return false;
    } finally {
      firstRead.countDown();
    }
    save(reading.table);
    return true;
  }

  private void save(ClientTable table) {
    ClientTableFile saved = copy;
    if (saved == null || !isWanted()) {
      return;
    }
    try {
      saved.write(table);
      noteSaving(null);
    } catch (IOException e) {
      noteSaving("cannot write " + saved.file() + ": " + PrivateFiles.why(e));
    }
  }

  private synchronized void noteSaving(@Nullable String fault) {
    if (fault != null && !savingFails && isWanted()) {
      warnings.accept("clients.sql: its rows are NOT SAVED for a restart: " + fault);
    }
    savingFails = fault != null;
  }

  /** Has the saved rows serve, if no others do. */
  private synchronized void recall() {
    ClientTableFile saved = copy;
    if (hasRows || triedCopy || saved == null) {
      return;
    }
    triedCopy = true;
    try {
      ClientTable table = saved.read();
      if (table != null) {
        serve(table);
      }
    } catch (IOException e) {
      warnings.accept("clients.sql: cannot use " + saved.file() + ": " + PrivateFiles.why(e));
    }
  }

  private synchronized void serve(ClientTable table) {
    sink.accept(table);
    hasRows = true;
    clients = table.clients();
  }

  private synchronized boolean isWanted() {
    return Thread.currentThread().equals(reader);
  }

  private synchronized void succeeded(ClientTableBuilder reading) {
    if (!isWanted()) {
      return;
    }
    serve(reading.table);
    goodReads++;
    rows = reading.rows;
    if (failure != null) {
      failure = null;
      warnings.accept("clients.sql can be read again");
    }
    List<String> fresh = reading.faults.stream().filter(f -> !reported.contains(f)).toList();
    fresh.stream().limit(FAULTS_SHOWN).forEach(f -> warnings.accept("clients.sql skips " + f));
    if (fresh.size() > FAULTS_SHOWN) {
      warnings.accept("clients.sql skips " + reading.skipped + " rows in all");
    }
    skipped = reading.skipped;
    reported = reading.faults;
  }

  private synchronized void failed(String cause) {
    if (!isWanted()) {
      return;
    }
    failedReads++;
    recall();
    if (!cause.equals(failure)) {
      String effect = hasRows ? "the last good rows serve" : "it gives no clients yet";
      warnings.accept("clients.sql cannot be read, so " + effect + ": " + cause);
    }
    failure = cause;
  }
}
