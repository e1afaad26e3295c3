package dev.weir.gateway.admin.api;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.CompiledPolicy;
import dev.weir.engine.limit.CompiledLimit;
import dev.weir.engine.limit.KeyCounterView;
import dev.weir.explain.SettingFormatter;
import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.gateway.admin.AdminResponse;
import dev.weir.json.StructuredOutput;
import dev.weir.limit.Algorithm;
import dev.weir.limit.CounterReading;
import dev.weir.limit.Rate;
import dev.weir.limit.SharedCounterKey;
import dev.weir.loader.schema.SpellingSuggester;
import dev.weir.share.SharedStore;
import dev.weir.share.StoreAdmin;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;

/** {@code GET} and {@code DELETE /api/counters}. */
record CounterHandlers(AdminGatewayState node) {
  /** One key of one limit. */
  private record RequestedCounter(
      CompiledLimit limit, CounterKeyQuery key, List<KeyCounterView> accounts) {}

  AdminResponse read(AdminRequest request) throws AdminException {
    return response(asked(request));
  }

  AdminResponse reset(AdminRequest request) throws AdminException {
    RequestedCounter asked = asked(request);
    if (asked.limit.limit().algorithm() == Algorithm.IN_FLIGHT) {
      throw new AdminException(409, "This limit counts open requests, which only their end frees.");
    }
    long used = 0;
    for (KeyCounterView account : asked.accounts) {
      used += reading(account).used();
      SharedCounterKey key = account.sharedKey();
      if (key != null) {
        askStore(store -> store.forget(key));
      }
      account.own().forget(account.ownKey(), node.clock().nanos());
    }
    request.logChange(
        node.events(),
        "the counter of "
            + asked.limit.limit().fullName()
            + " for "
            + CounterKeyQuery.id(asked.key.fingerprint())
            + (asked.key.label() == null ? "" : " " + StructuredOutput.json(asked.key.label())),
        used + " used",
        "0");
    return response(asked);
  }

  private RequestedCounter asked(AdminRequest request) throws AdminException {
    request.refuseQueriesBut("limit", "key");
    String name = request.query("limit");
    if (name == null) {
      throw new AdminException(400, "Give the limit's full name, as in ?limit=api/per-ip.");
    }
    CompiledPolicy policy = node.compiledPolicy().get();
    List<String> names = policy.limits().stream().map(each -> each.limit().fullName()).toList();
    if (!names.contains(name)) {
      throw new AdminException(
          404, "The policy has no such limit" + SpellingSuggester.among(name, names));
    }
    CompiledLimit limit = policy.limits().get(names.indexOf(name));
    CounterKeyQuery key =
        CounterKeyQuery.find(policy, limit, request.queries("key"), node.clock().nanos());
    return new RequestedCounter(limit, key, KeyCounterView.of(limit, key.fingerprint()));
  }

  /** Lists the periods that are in use, or else the limit's own. */
  private AdminResponse response(RequestedCounter asked) throws AdminException {
    List<StructuredOutput> counters = new ArrayList<>();
    for (KeyCounterView account : asked.accounts) {
      CounterReading reading = reading(account);
      if (reading.used() > 0) {
        counters.add(row(account, reading));
      }
    }
    return AdminResponse.json(
        new StructuredOutput()
            .with("limit", asked.limit.limit().fullName())
            .with("key", asked.key.label())
            .with("id", CounterKeyQuery.id(asked.key.fingerprint()))
            .with("shared", asked.limit.isShared())
            .with(
                "counters",
                counters.isEmpty()
                    ? List.of(row(asked.accounts.get(0), CounterReading.IDLE))
                    : counters));
  }

  private StructuredOutput row(KeyCounterView account, CounterReading reading) {
    Rate rate = account.rate(reading);
    Algorithm algorithm = account.limit().limit().algorithm();
    long wholeAt = node.clock().epochMillisAt(node.clock().nanos() + reading.resetNanos());
    return new StructuredOutput()
        .with("rate", SettingFormatter.rate(rate, algorithm))
        .with("limit", rate.burst())
        .with("used", reading.used())
        .with("remaining", Math.max(0, rate.burst() - reading.used()))
        .with("reset_at", reading.used() == 0 || algorithm == Algorithm.IN_FLIGHT ? null : wholeAt);
  }

  private CounterReading reading(KeyCounterView account) throws AdminException {
    SharedCounterKey key = account.sharedKey();
    return key == null
        ? account.own().read(account.ownKey(), node.clock().nanos())
        : askStore(store -> store.read(key));
  }

  private CounterReading askStore(Function<StoreAdmin, CompletionStage<CounterReading>> operation)
      throws AdminException {
    SharedStore store = requireNonNull(node.store().get());
    try {
      return operation.apply(store.admin()).toCompletableFuture().get();
    } catch (ExecutionException e) {
      throw new AdminException(503, "The store that counts this limit did not respond. Try again.");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AdminException(503, "The gateway is stopping.");
    }
  }
}
