package dev.weir.spring;

import static java.util.Objects.requireNonNull;

import dev.weir.Task;
import dev.weir.guard.EmbeddedWeir;
import dev.weir.guard.Guard;
import dev.weir.loader.schema.SpellingSuggester;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.function.Supplier;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.ProxyMethodInvocation;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.ResolvableType;
import org.springframework.util.ReflectionUtils;
import reactor.core.publisher.Mono;

/** One {@link Guarded} method, checked and compiled. */
final class GuardedMethod {
  private enum ReturnKind {
    PLAIN,
    STAGE,
    MONO
  }

  private final Guard guard;
  private final ReturnKind shape;
  private final @Nullable KeyExpression key;
  private final @Nullable Method fallback;

  /** Throws an {@link IllegalArgumentException} that says what is wrong with the annotation. */
  GuardedMethod(EmbeddedWeir weir, Class<?> type, Method method, Guarded rule) {
    if ((method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC | Modifier.FINAL)) != 0
        || Modifier.isFinal(type.getModifiers())) {
      throw new IllegalArgumentException(
          "Spring cannot intercept a private, static or final method, or a final class");
    }
    shape = shapeOf(method.getReturnType());
    key = rule.key().isEmpty() ? null : new KeyExpression(rule.key(), method);
    fallback = rule.fallback().isEmpty() ? null : findFallback(type, method, rule.fallback());
    int count = method.getParameterCount();
    List<Class<? extends Throwable>> ignored = List.of(rule.ignore());
    guard =
        weir.guard(
                rule.route(),
                fallback != null && fallback.getParameterCount() > count
                    ? fallback.getParameterTypes()[count]
                    : Exception.class)
            .failureOn(thrown -> ignored.stream().noneMatch(kind -> kind.isInstance(thrown)));
  }

  @Nullable Object invoke(MethodInvocation call) {
    Guard own = key == null ? guard : guard.forClient(key.valueFor(call.getArguments()));
    return switch (shape) {
      case PLAIN -> now(own, call);
      case STAGE -> later(own, call, GuardedMethod::stage);
      case MONO -> ReactorSupport.guard(this, own, call);
    };
  }

  private @Nullable Object now(Guard own, MethodInvocation call) {
    Task<Optional<Object>, RuntimeException> task = () -> Optional.ofNullable(proceed(call));
    return (fallback == null
            ? own.call(task)
            : own.call(task, cause -> Optional.ofNullable(fallBack(call, cause))))
        .orElse(null);
  }

  private CompletableFuture<Object> later(
      Guard own, MethodInvocation call, Function<Object, CompletionStage<Object>> asStage) {
    // A Mono makes the call again for each subscriber, and an invocation can proceed only once.
    MethodInvocation fresh = ((ProxyMethodInvocation) call).invocableClone();
    Supplier<CompletionStage<Object>> task =
        () -> asStage.apply(requireNonNull(proceed(fresh), "The method returned null"));
    return fallback == null
        ? own.callAsync(task)
        : own.callAsync(
            task,
            cause ->
                asStage.apply(requireNonNull(fallBack(call, cause), "The fallback returned null")));
  }

  @SuppressWarnings("unchecked")
  private static CompletionStage<Object> stage(Object returned) {
    return (CompletionStage<Object>) returned;
  }

  /** Apart, since the application may have no Reactor. */
  private static final class ReactorSupport {
    @SuppressWarnings("unchecked")
    static Object guard(GuardedMethod method, Guard own, MethodInvocation call) {
      return Mono.deferContextual(
          context ->
              Mono.fromFuture(
                  method.later(
                      own, call, mono -> ((Mono<Object>) mono).contextWrite(context).toFuture())));
    }
  }

  private static @Nullable Object proceed(MethodInvocation call) {
    try {
      return call.proceed();
    } catch (Throwable thrown) {
      throw GuardedMethod.<RuntimeException>unchanged(thrown);
    }
  }

  private @Nullable Object fallBack(MethodInvocation call, Exception cause) {
    Method method = requireNonNull(fallback);
    @Nullable Object[] arguments = Arrays.copyOf(call.getArguments(), method.getParameterCount());
    if (arguments.length > call.getArguments().length) {
      arguments[arguments.length - 1] = cause;
    }
    try {
      return AopUtils.invokeJoinpointUsingReflection(call.getThis(), method, arguments);
    } catch (Throwable thrown) {
      throw GuardedMethod.<RuntimeException>unchanged(thrown);
    }
  }

  /** Lets the method's own checked exception through the guard, and on to the proxy. */
  @SuppressWarnings("unchecked")
  private static <X extends Throwable> RuntimeException unchanged(Throwable thrown) throws X {
    throw (X) thrown;
  }

  private static ReturnKind shapeOf(Class<?> returned) {
    if (returned == CompletionStage.class || returned == CompletableFuture.class) {
      return ReturnKind.STAGE;
    }
    if (returned.getName().equals("reactor.core.publisher.Mono")) {
      return ReturnKind.MONO;
    }
    if (Future.class.isAssignableFrom(returned)
        || ReactiveAdapterRegistry.getSharedInstance().getAdapter(returned) != null) {
      throw new IllegalArgumentException(
          "the end of a "
              + returned.getSimpleName()
              + " cannot be followed; return a value, a CompletionStage or a Mono");
    }
    return ReturnKind.PLAIN;
  }

  private static Method findFallback(Class<?> type, Method method, String name) {
    List<Method> all =
        List.of(
            ReflectionUtils.getUniqueDeclaredMethods(type, ReflectionUtils.USER_DECLARED_METHODS));
    List<Method> named =
        all.stream()
            .filter(other -> other.getName().equals(name) && !other.equals(method))
            .toList();
    if (named.isEmpty()) {
      throw new IllegalArgumentException(
          "there is no fallback method '"
              + name
              + "'"
              + SpellingSuggester.among(
                  name,
                  all.stream()
                      .filter(other -> !other.equals(method))
                      .map(Method::getName)
                      .toList()));
    }
    List<Method> fitting = named.stream().filter(other -> fits(other, method, type)).toList();
    if (fitting.size() != 1) {
      throw new IllegalArgumentException(
          fitting.isEmpty()
              ? "fallback '%s' must return %s, and take the method's parameters and at most an exception after them"
                  .formatted(name, method.getGenericReturnType().getTypeName())
              : "several methods named '" + name + "' could be the fallback; keep one");
    }
    return fitting.get(0);
  }

  private static boolean fits(Method fallback, Method method, Class<?> type) {
    Class<?>[] wanted = method.getParameterTypes();
    Class<?>[] taken = fallback.getParameterTypes();
    boolean takesCause =
        taken.length == wanted.length + 1 && Throwable.class.isAssignableFrom(taken[wanted.length]);
    return Arrays.equals(takesCause ? Arrays.copyOf(taken, wanted.length) : taken, wanted)
        && ResolvableType.forMethodReturnType(method, type)
            .isAssignableFromResolvedPart(ResolvableType.forMethodReturnType(fallback, type));
  }
}
