package dev.weir.gateway.admin.api;

import static java.util.Objects.requireNonNull;

import dev.weir.engine.Account;
import dev.weir.engine.LimitPlan;
import dev.weir.engine.Plan;
import dev.weir.explain.PolicyWords;
import dev.weir.gateway.admin.AdminAnswer;
import dev.weir.gateway.admin.AdminException;
import dev.weir.gateway.admin.AdminRequest;
import dev.weir.json.Outline;
import dev.weir.limit.Algorithm;
import dev.weir.limit.Rate;
import dev.weir.limit.Reading;
import dev.weir.limit.SharedKey;
import dev.weir.policy.form.Suggest;
import dev.weir.share.SharedStore;
import dev.weir.share.StoreControls;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;

/** {@code GET} and {@code DELETE /api/counters}. */
record CounterHandlers(Node node) {
  /** One key of one limit. */
  private record Asked(LimitPlan limit, NamedKey key, List<Account> accounts) {}

  AdminAnswer read(AdminRequest request) throws AdminException {
    return answer(asked(request));
  }

  AdminAnswer reset(AdminRequest request) throws AdminException {
    Asked asked = asked(request);
    if (asked.limit.limit().algorithm() == Algorithm.IN_FLIGHT) {
      throw new AdminException(409, "This limit counts open requests, which only their end frees.");
    }
    long used = 0;
    for (Account account : asked.accounts) {
      used += reading(account).used();
      SharedKey key = account.sharedKey();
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
            + NamedKey.id(asked.key.fingerprint())
            + (asked.key.label() == null ? "" : " " + Outline.json(asked.key.label())),
        used + " used",
        "0");
    return answer(asked);
  }

  private Asked asked(AdminRequest request) throws AdminException {
    request.refuseQueriesBut("limit", "key");
    String name = request.query("limit");
    if (name == null) {
      throw new AdminException(400, "Give the limit's full name, as in ?limit=api/per-ip.");
    }
    Plan plan = node.plan().get();
    List<String> names = plan.limits().stream().map(each -> each.limit().fullName()).toList();
    if (!names.contains(name)) {
      throw new AdminException(404, "The policy has no such limit" + Suggest.among(name, names));
    }
    LimitPlan limit = plan.limits().get(names.indexOf(name));
    NamedKey key = NamedKey.find(plan, limit, request.queries("key"), node.clock().nanos());
    return new Asked(limit, key, Account.of(limit, key.fingerprint()));
  }

  /** Lists the periods that are in use, or else the limit's own. */
  private AdminAnswer answer(Asked asked) throws AdminException {
    List<Outline> counters = new ArrayList<>();
    for (Account account : asked.accounts) {
      Reading reading = reading(account);
      if (reading.used() > 0) {
        counters.add(row(account, reading));
      }
    }
    return AdminAnswer.json(
        new Outline()
            .with("limit", asked.limit.limit().fullName())
            .with("key", asked.key.label())
            .with("id", NamedKey.id(asked.key.fingerprint()))
            .with("shared", asked.limit.isShared())
            .with(
                "counters",
                counters.isEmpty() ? List.of(row(asked.accounts.get(0), Reading.IDLE)) : counters));
  }

  private Outline row(Account account, Reading reading) {
    Rate rate = account.rate(reading);
    Algorithm algorithm = account.limit().limit().algorithm();
    long wholeAt = node.clock().epochMillisAt(node.clock().nanos() + reading.resetNanos());
    return new Outline()
        .with("rate", PolicyWords.rate(rate, algorithm))
        .with("limit", rate.burst())
        .with("used", reading.used())
        .with("remaining", Math.max(0, rate.burst() - reading.used()))
        .with("reset_at", reading.used() == 0 || algorithm == Algorithm.IN_FLIGHT ? null : wholeAt);
  }

  private Reading reading(Account account) throws AdminException {
    SharedKey key = account.sharedKey();
    return key == null
        ? account.own().read(account.ownKey(), node.clock().nanos())
        : askStore(store -> store.read(key));
  }

  private Reading askStore(Function<StoreControls, CompletionStage<Reading>> question)
      throws AdminException {
    SharedStore store = requireNonNull(node.store().get());
    try {
      return question.apply(store.controls()).toCompletableFuture().get();
    } catch (ExecutionException e) {
      throw new AdminException(503, "The store that counts this limit did not answer. Try again.");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AdminException(503, "The gateway is stopping.");
    }
  }
}
