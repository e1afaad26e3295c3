package dev.weir.spring;

import java.lang.reflect.Method;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.DefaultParameterNameDiscoverer;
import org.springframework.expression.ParseException;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.Assign;
import org.springframework.expression.spel.ast.BeanReference;
import org.springframework.expression.spel.ast.CompoundExpression;
import org.springframework.expression.spel.ast.ConstructorReference;
import org.springframework.expression.spel.ast.FunctionReference;
import org.springframework.expression.spel.ast.MethodReference;
import org.springframework.expression.spel.ast.PropertyOrFieldReference;
import org.springframework.expression.spel.ast.TypeReference;
import org.springframework.expression.spel.ast.VariableReference;
import org.springframework.expression.spel.standard.SpelExpression;
import org.springframework.expression.spel.standard.SpelExpressionParser;
import org.springframework.expression.spel.support.DataBindingMethodResolver;
import org.springframework.expression.spel.support.DataBindingPropertyAccessor;
import org.springframework.expression.spel.support.SimpleEvaluationContext;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/**
 * A {@link Guarded#key}. Spring finds a wrong name only when it evaluates, and takes an unknown
 * variable for null, which would put every client on one counter; so names are checked here.
 */
final class KeyExpression {
  private final String text;
  private final Method method;
  private final SpelExpression expression;
  private final Map<String, Integer> parameters = new LinkedHashMap<>();

  /** Shared, for what they remember of each class. */
  private final DataBindingPropertyAccessor properties =
      DataBindingPropertyAccessor.forReadOnlyAccess();

  private final DataBindingMethodResolver methods =
      DataBindingMethodResolver.forInstanceMethodInvocation();

  /** The parameter that is the whole expression, or -1. */
  private final int sole;

  KeyExpression(String text, Method method) {
    this.text = text;
    this.method = method;
    @Nullable String[] names = new DefaultParameterNameDiscoverer().getParameterNames(method);
    for (int i = 0; i < method.getParameterCount(); i++) {
      if (names != null && names[i] != null) {
        parameters.put("#" + names[i], i);
      }
      parameters.putIfAbsent("#p" + i, i);
    }
    try {
      expression = new SpelExpressionParser().parseRaw(text);
    } catch (ParseException e) {
      throw fault("cannot be read: " + e.getSimpleMessage());
    }
    check(expression.getAST());
    sole = parameters.getOrDefault(text.strip(), -1);
  }

  @Nullable String valueFor(@Nullable Object[] arguments) {
    if (sole >= 0) {
      return Objects.toString(arguments[sole], null);
    }
    SimpleEvaluationContext context =
        SimpleEvaluationContext.forPropertyAccessors(properties)
            .withMethodResolvers(methods)
            .build();
    parameters.forEach((name, index) -> context.setVariable(name.substring(1), arguments[index]));
    return Objects.toString(expression.getValue(context), null);
  }

  /**
   * Checks a node that starts a value, and gives its declared type, or Object if that is unknown.
   */
  private Class<?> check(SpelNode node) {
    String written = node.toStringAST();
    if (node instanceof VariableReference) {
      Integer index = parameters.get(written);
      if (index == null) {
        throw fault("has no parameter " + written + "; there are " + parameters.keySet());
      }
      return method.getParameterTypes()[index];
    }
    if (node instanceof PropertyOrFieldReference || node instanceof MethodReference) {
      throw fault("must write a parameter with '#', as in #" + written);
    }
    if (node instanceof TypeReference
        || node instanceof BeanReference
        || node instanceof ConstructorReference
        || node instanceof FunctionReference
        || node instanceof Assign) {
      throw fault("can only read the method's parameters");
    }
    Class<?> type = Object.class;
    for (int i = 0; i < node.getChildCount(); i++) {
      type =
          i > 0 && node instanceof CompoundExpression
              ? member(type, node.getChild(i))
              : check(node.getChild(i));
    }
    return node instanceof CompoundExpression ? type : Object.class;
  }

  private Class<?> member(Class<?> owner, SpelNode node) {
    if (node instanceof MethodReference call) {
      for (int i = 0; i < call.getChildCount(); i++) {
        check(call.getChild(i));
      }
      if (!ClassUtils.hasAtLeastOneMethodWithName(owner, call.getName())
          && owner != Object.class
          && !ClassUtils.hasAtLeastOneMethodWithName(Object.class, call.getName())) {
        throw fault(
            "calls '" + call.getName() + "', which " + owner.getSimpleName() + " does not have");
      }
    }
    if (!(node instanceof PropertyOrFieldReference property)
        || owner == Object.class
        || owner.isArray()) {
      return Object.class;
    }
    String name = property.getName();
    for (String getter :
        List.of("get" + StringUtils.capitalize(name), "is" + StringUtils.capitalize(name), name)) {
      Method found = ClassUtils.getMethodIfAvailable(owner, getter, new Class<?>[0]);
      if (found != null) {
        return found.getReturnType();
      }
    }
    return Stream.of(owner.getFields())
        .filter(field -> field.getName().equals(name))
        .findFirst()
        .orElseThrow(
            () -> fault("reads '" + name + "', which " + owner.getSimpleName() + " does not have"))
        .getType();
  }

  private IllegalArgumentException fault(String cause) {
    return new IllegalArgumentException("the key \"" + text + "\" " + cause);
  }
}
