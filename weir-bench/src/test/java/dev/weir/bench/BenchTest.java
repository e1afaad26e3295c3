package dev.weir.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weir.bench.BenchLimits.LimitStorage;
import dev.weir.loader.PolicyException;
import dev.weir.loader.PolicyLoader;
import dev.weir.policy.AbuseSettings;
import dev.weir.policy.Policy;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BenchTest {
  @ParameterizedTest
  @EnumSource
  void weirDoesTheWholeJobInEveryRow(BenchRow row) throws PolicyException {
    List<BenchEntry> entries =
        row.comparisons().stream()
            .flatMap(List::stream)
            .filter(entry -> entry.contender() instanceof WeirContender)
            .toList();
    assertThat(entries).isNotEmpty();
    for (BenchEntry entry : entries) {
      String text =
          entry
              .contender()
              .configuration(entry.work(), new GatewayPorts(8080, 9000, 6379, 9901, 9001));
      Policy policy = PolicyLoader.load(text, entry.label(), name -> null).policy();
      BenchLimits rules = entry.work().rules();
      int limits =
          rules.isShared() && rules.feature() != BenchLimits.MeasuredFeature.QUOTAS ? 1 : 3;
      assertThat(policy.routes())
          .hasSize(entry.work().routes() + (row == BenchRow.WEBSOCKET ? 1 : 0))
          .allMatch(
              route ->
                  route.limits().stream().filter(limit -> !AbuseSettings.owns(limit)).count()
                          == limits
                      && route.breaker() != null);
    }
  }

  @Test
  void theLoadVisitsEveryRoute() {
    Workload work = Workload.PROXY.withRoutes(10_000);

    assertThat(work.requests().map(request -> request.split("/", 3)[1]).distinct()).hasSize(10_000);
  }

  @Test
  void aRunCountsOnlyIfItsAnswersWereRight() {
    assertThat(run(9000, 0, 0).fits(Workload.PROXY)).isTrue();
    assertThat(run(9000, 1, 0).fits(Workload.PROXY)).isFalse();
    assertThat(run(9000, 0, 1).fits(Workload.PROXY)).isFalse();
    assertThat(run(0, 0, 0).fits(Workload.PROXY)).isFalse();
    assertThat(run(9000, 8000, 0).fits(Workload.FLOOD)).isTrue();
    assertThat(run(9000, 7999, 0).fits(Workload.FLOOD)).isFalse();
  }

  @Test
  void aRunOfH2loadCountsOnlyIfEveryStatusWasRight() {
    String clean = "requests: 2 total, 2 started, 2 done, 2 succeeded, 0 failed, 0 errored";
    List<String> log = List.of("1\t200\t900", "2\t200\t40");

    assertThat(H2load.parse(clean, log, 5)).isEqualTo(new LoadResult(2, 5, 900, 0, 0));
    assertThat(H2load.parse(clean, List.of("1\t503\t9"), 5).fits(Workload.PROXY)).isFalse();
    assertThat(H2load.parse(clean.replace("0 failed", "1 failed"), log, 5).fits(Workload.PROXY))
        .isFalse();
  }

  @Test
  void redisIsCreditedOnlyWithScriptsThatRan() {
    String info =
        """
        rdb_changes_since_last_save:90
        used_cpu_sys:0.250000
        used_cpu_user:1.500000
        used_cpu_user_main_thread:1.400000
        cmdstat_get:calls=90,usec=9,usec_per_call=0.10,rejected_calls=0,failed_calls=0
        cmdstat_eval:calls=1,usec=9,usec_per_call=9.00,rejected_calls=0,failed_calls=0
        cmdstat_evalsha:calls=11,usec=99,usec_per_call=9.00,rejected_calls=0,failed_calls=2
        """;

    assertThat(BenchRedis.RedisWork.parse(info))
        .isEqualTo(new BenchRedis.RedisWork(1_750_000, 10, 90));
  }

  @Test
  void aSharedRunCountsOnlyIfRedisDidItsPart() {
    assertThat(new BenchRedis.RedisWork(1, 10, 90).accountsFor(90, LimitStorage.EXACT)).isTrue();
    assertThat(new BenchRedis.RedisWork(1, 10, 90).accountsFor(92, LimitStorage.EXACT)).isFalse();
    assertThat(new BenchRedis.RedisWork(1, 10, 90).accountsFor(9000, LimitStorage.LEASED)).isTrue();
    assertThat(new BenchRedis.RedisWork(1, 0, 0).accountsFor(9000, LimitStorage.LEASED)).isFalse();
  }

  @Test
  void anExactBucketRefillsFromTheFirstRequestOfAnyCallerToTheLastAnswer() {
    ClientGroup.AdmissionTotals both =
        new ClientGroup.AdmissionTotals(900, 90, 1_000_000_000L, 3_000_000_000L)
            .plus(new ClientGroup.AdmissionTotals(100, 10, 1_200_000_000L, 3_500_000_000L));

    assertThat(both.admitted()).isEqualTo(100);
    assertThat(both.exact(10, 50)).isEqualTo(75);
  }

  @Test
  void aRatioIsToTheNamedPeerAndAbsentWithoutIt() {
    Ratios<Double> ratios =
        new Ratios<>(
            List.of(
                new BenchEntry(WeirContender.BEST, "", Workload.PROXY),
                new BenchEntry(NginxLuaContender.PEER, "", Workload.PROXY)),
            List.of(new RoundSamples<>(List.of(16.0)), new RoundSamples<>(List.of(40.0))));

    assertThat(ratios.against(NginxLuaContender.PEER, 0, x -> x)).matches("2.50×");
    assertThat(ratios.against(SpringGatewayContender.PEER, 0, x -> x)).isEqualTo("-");
  }

  @Test
  void cpuTimeIsReadPastAnyCommandName() {
    assertThat(
            ProcessStats.CpuTime.parse("7 (a) b) S 1 7 7 0 -1 4194560 10 0 0 0 25 130 9 9 20 0 1"))
        .isEqualTo(new ProcessStats.CpuTime(250_000, 1_300_000));
  }

  @Test
  void theMedianOfAnEvenNumberOfRoundsLiesBetweenTheMiddleTwo() {
    assertThat(new RoundSamples<>(List.of(9.0, 1.0, 2.0)).median(x -> x)).isEqualTo(2);
    assertThat(new RoundSamples<>(List.of(9.0, 1.0, 2.0, 4.0)).median(x -> x)).isEqualTo(3);
  }

  private static LoadResult run(int requests, int refused, int broken) {
    return Wrk.parse(
        "Running 5s test\nresult %d 5000000 900 %d %d\n".formatted(requests, refused, broken));
  }
}
