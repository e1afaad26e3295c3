package dev.weir.spring;

import static java.util.Objects.requireNonNull;

import dev.weir.guard.BadPolicyException;
import dev.weir.guard.EmbeddedWeir;
import java.lang.reflect.Method;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AbstractBeanFactoryAwareAdvisingPostProcessor;
import org.springframework.aop.support.AopUtils;
import org.springframework.aop.support.DefaultPointcutAdvisor;
import org.springframework.aop.support.annotation.AnnotationMatchingPointcut;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.core.MethodClassKey;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/** Checks each bean's {@link Guarded} methods as it is made, and proxies it. */
final class GuardedBeanPostProcessor extends AbstractBeanFactoryAwareAdvisingPostProcessor {
  private static final long serialVersionUID = 1;

  private final transient ObjectProvider<EmbeddedWeir> weir;
  private final transient Map<MethodClassKey, GuardedMethod> methods = new ConcurrentHashMap<>();
  private final transient Set<Class<?>> checked = ConcurrentHashMap.newKeySet();

  GuardedBeanPostProcessor(ObjectProvider<EmbeddedWeir> weir) {
    this.weir = weir;
    advisor =
        new DefaultPointcutAdvisor(
            new AnnotationMatchingPointcut(null, Guarded.class, true),
            (MethodInterceptor) this::invoke);
    setProxyTargetClass(true);
    // A refused call must not begin a transaction.
    setBeforeExistingAdvisors(true);
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    Class<?> type = AopProxyUtils.ultimateTargetClass(bean);
    if (AnnotationUtils.isCandidateClass(type, Guarded.class) && !checked.contains(type)) {
      ReflectionUtils.doWithMethods(
          type,
          method -> compiled(method, type),
          ReflectionUtils.USER_DECLARED_METHODS.and(
              method -> AnnotatedElementUtils.hasAnnotation(method, Guarded.class)));
      checked.add(type);
    }
    return super.postProcessAfterInitialization(bean, name);
  }

  private @Nullable Object invoke(MethodInvocation call) throws Throwable {
    return compiled(call.getMethod(), requireNonNull(call.getThis()).getClass()).invoke(call);
  }

  private GuardedMethod compiled(Method method, Class<?> type) {
    MethodClassKey key = new MethodClassKey(method, type);
    GuardedMethod known = methods.get(key);
    if (known == null) {
      known = compile(method, ClassUtils.getUserClass(type));
      methods.put(key, known);
    }
    return known;
  }

  private GuardedMethod compile(Method declared, Class<?> type) {
    Method method = AopUtils.getMostSpecificMethod(declared, type);
    Guarded rule =
        Stream.of(method, declared)
            .flatMap(
                each ->
                    Stream.ofNullable(
                        AnnotatedElementUtils.findMergedAnnotation(each, Guarded.class)))
            .findFirst()
            .orElseThrow();
    EmbeddedWeir live = weir.getObject();
    try {
      return new GuardedMethod(live, type, method, rule);
    } catch (IllegalArgumentException e) {
      throw new BadPolicyException(
          "@Guarded on " + type.getName() + "." + method.getName() + ": " + e.getMessage());
    }
  }
}
