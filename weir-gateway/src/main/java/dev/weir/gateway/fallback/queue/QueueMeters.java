package dev.weir.gateway.fallback.queue;

import static java.util.stream.Collectors.toMap;

import io.prometheus.metrics.model.snapshots.CounterSnapshot;
import io.prometheus.metrics.model.snapshots.CounterSnapshot.CounterDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot;
import io.prometheus.metrics.model.snapshots.GaugeSnapshot.GaugeDataPointSnapshot;
import io.prometheus.metrics.model.snapshots.Labels;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** Metrics by the queue's name. A broker's URL is no label, since it holds a password. */
final class QueueMeters {
  record QueueCounts(LongAdder queued, LongAdder delivered, LongAdder dead) {}

  private final Map<String, QueueCounts> byName = new ConcurrentHashMap<>();

  QueueCounts of(String name) {
    return byName.computeIfAbsent(
        name, unused -> new QueueCounts(new LongAdder(), new LongAdder(), new LongAdder()));
  }

  List<MetricSnapshot> snapshots(Collection<BrokerQueue> open) {
    if (open.isEmpty()) {
      return List.of();
    }
    return List.of(
        counter("weir_queue_queued", "Writes that the broker has confirmed", QueueCounts::queued),
        counter(
            "weir_queue_delivered", "Queued writes that the upstream took", QueueCounts::delivered),
        counter("weir_queue_dead", "Messages moved to the dead-letter queue", QueueCounts::dead),
        gauge(
            "weir_queue_messages",
            "Messages in the queue when it was last counted",
            open.stream().collect(toMap(BrokerQueue::shownName, BrokerQueue::messages, Long::sum))),
        gauge(
            "weir_queue_parked_messages",
            "Messages that wait for their route to return",
            open.stream()
                .collect(toMap(BrokerQueue::shownName, queue -> queue.parked.get(), Long::sum))),
        gauge(
            "weir_queue_broker_up",
            "Whether the broker takes messages",
            open.stream()
                .collect(
                    toMap(
                        BrokerQueue::shownName,
                        queue -> queue.isConnected() ? 1L : 0L,
                        Math::min))));
  }

  private MetricSnapshot counter(String name, String help, Function<QueueCounts, LongAdder> which) {
    CounterSnapshot.Builder metric = CounterSnapshot.builder().name(name).help(help);
    byName.forEach(
        (queue, counts) ->
            metric.dataPoint(
                new CounterDataPointSnapshot(
                    which.apply(counts).doubleValue(), Labels.of("queue", queue), null, 0)));
    return metric.build();
  }

  private static MetricSnapshot gauge(String name, String help, Map<String, Long> levels) {
    GaugeSnapshot.Builder metric = GaugeSnapshot.builder().name(name).help(help);
    levels.forEach(
        (queue, level) ->
            metric.dataPoint(
                new GaugeDataPointSnapshot(level.doubleValue(), Labels.of("queue", queue), null)));
    return metric.build();
  }
}
