package dev.weir.spring;

import dev.weir.RefusedException;
import dev.weir.guard.Guard;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method under a route of the policy, as a {@link Guard} would. The method may return
 * a value, a {@code CompletionStage}, a {@code CompletableFuture} or a {@code Mono}. With no
 * fallback, a refusal is a {@link RefusedException}. A mistake here fails the start-up.
 *
 * <p>As with all of Spring's proxies, a call from within the same bean is not guarded.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface Guarded {
  /** The route's name. */
  String route();

  /**
   * The client that {@code per: client} counts by, as an expression over the method's parameters,
   * such as {@code #user} or {@code #order.customer}.
   */
  String key() default "";

  /**
   * A method of the same bean that runs in place of a refusal or a failure. It has the same
   * parameters and return type. A further, last parameter takes the exception, and limits the
   * fallback to exceptions of its type.
   */
  String fallback() default "";

  /** Exceptions that are no failure: they are thrown past the breaker and the fallback. */
  Class<? extends Throwable>[] ignore() default {};
}
