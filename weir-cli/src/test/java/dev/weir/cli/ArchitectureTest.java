package dev.weir.cli;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.library.dependencies.Slices;
import dev.weir.policy.CorsSettings;
import dev.weir.policy.Fallback;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * The boundaries that let the proxy, the decision service, the library and replay share one engine.
 */
class ArchitectureTest {
  private static final JavaClasses WEIR =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("/dev/weir/testkit/"))
          .importPackages("dev.weir");

  private static final DescribedPredicate<JavaClass> CORE = in("weir-core");
  private static final DescribedPredicate<JavaClass> PLUGIN_API = in("weir-plugin-api");
  private static final DescribedPredicate<JavaClass> ENGINE = in("weir-engine");
  private static final DescribedPredicate<JavaClass> GATEWAY = in("weir-gateway");
  private static final DescribedPredicate<JavaClass> INSIGHT = in("weir-insight");

  @Test
  void theCoreUsesTheJdkAlone() {
    classes()
        .that(CORE)
        .should()
        .onlyDependOnClassesThat(CORE.or(packages("java..", "javax.net.ssl", "org.jspecify..")))
        .check(WEIR);
  }

  @Test
  void nothingBelowTheGatewayKnowsNetty() {
    noClasses()
        .that(CORE.or(ENGINE).or(INSIGHT))
        .should()
        .dependOnClassesThat(packages("io.netty.."))
        .check(WEIR);
  }

  @Test
  void onlyTheSystemClockReadsTheTimeInTheCoreAndTheEngine() {
    noClasses()
        .that(CORE.or(ENGINE))
        .and()
        .resideOutsideOfPackage("dev.weir.time")
        .should()
        .accessTargetWhere(
            named(
                "(java.lang.System.(nanoTime|currentTimeMillis)|java.lang.Thread.sleep"
                    + "|java.time.\\w+.(now\\(|system(UTC|DefaultZone)?\\()).*"))
        .check(WEIR);
  }

  /** Everything behind the public API is given its clock. */
  @Test
  void onlyThePublicApiChoosesTheSystemClockInTheCoreAndTheEngine() {
    noClasses()
        .that(CORE.or(ENGINE))
        .and()
        .resideOutsideOfPackages("dev.weir.time", "dev.weir", "dev.weir.client", "dev.weir.guard")
        .should()
        .accessTargetWhere(named("dev.weir.time.Clock.system.*"))
        .check(WEIR);
  }

  /** Features reach admission through {@code AdmissionRules}. */
  @Test
  void admissionKnowsNeitherCorsNorQueues() {
    noClasses()
        .that()
        .resideInAnyPackage(
            "dev.weir.engine.admission",
            "dev.weir.engine.limit",
            "dev.weir.engine.route",
            "dev.weir.route")
        .should()
        .dependOnClassesThat(
            packages("dev.weir.engine.cors")
                .or(JavaClass.Predicates.belongToAnyOf(CorsSettings.class, Fallback.Queue.class)))
        .check(WEIR);
  }

  @Test
  void onlyTheCommandsKnowTheGatewayAndTheLogTools() {
    for (DescribedPredicate<JavaClass> module : List.of(GATEWAY, INSIGHT)) {
      noClasses()
          .that(DescribedPredicate.not(module.or(in("weir-cli"))))
          .should()
          .dependOnClassesThat(module)
          .check(WEIR);
    }
  }

  @Test
  void thePluginApiUsesTheJdkAlone() {
    classes()
        .that(PLUGIN_API)
        .should()
        .onlyDependOnClassesThat(
            PLUGIN_API.or(packages("java..", "javax.net.ssl", "org.jspecify..")))
        .check(WEIR);
  }

  @Test
  void theModulesForOutsideSystemsArePluginsLikeAnyUsers() {
    for (String name : List.of("weir-rabbitmq", "weir-etcd", "weir-sql", "weir-discovery")) {
      DescribedPredicate<JavaClass> module = in(name);
      classes()
          .that(module)
          .should()
          .onlyDependOnClassesThat(
              module
                  .or(PLUGIN_API)
                  .or(DescribedPredicate.not(packages("dev.weir..", "io.netty.."))))
          .check(WEIR);
      noClasses()
          .that(DescribedPredicate.not(module))
          .should()
          .dependOnClassesThat(module)
          .check(WEIR);
    }
  }

  @Test
  void theGatewayUsesNoClientOfAnOutsideSystem() {
    noClasses()
        .that(GATEWAY)
        .should()
        .dependOnClassesThat(
            packages("com.rabbitmq..", "java.sql..", "org.postgresql..", "org.bouncycastle.."))
        .check(WEIR);
  }

  @Test
  void noPackagesFormACycle() {
    Slices packages = Slices.matching("dev.(**)").transform(WEIR);
    assertThat(packages)
        .hasSameSizeAs(WEIR.stream().map(JavaClass::getPackageName).distinct().toList());
    slices().matching("dev.(**)").should().beFreeOfCycles().check(WEIR);
  }

  /**
   * A package's subpackages count as part of it here, so that the tree of packages is layered too.
   */
  @Test
  void noTopLevelPackagesFormACycle() {
    slices().matching("dev.weir.(*)..").should().beFreeOfCycles().check(WEIR);
  }

  @Test
  void noStaticFieldCanBeReassigned() {
    fields().that().areStatic().should().beFinal().check(WEIR);
  }

  @Test
  void noStaticFieldHoldsACounterOrAConcurrentCollection() {
    fields()
        .that()
        .areStatic()
        .should()
        .notHaveRawType(
            DescribedPredicate.<JavaClass>describe(
                "a holder of shared state",
                type ->
                    type.getName()
                        .matches("java.util.concurrent.(Concurrent.*|atomic.(?!.*Updater).*)")))
        .check(WEIR);
  }

  /** Classes are found in the module's target folder or, once it is installed, in its jar. */
  private static DescribedPredicate<JavaClass> in(String module) {
    return DescribedPredicate.describe(
        "are in " + module,
        type ->
            type.getBaseComponentType()
                .getSource()
                .map(source -> source.getUri().toString())
                .filter(uri -> uri.matches(".*/" + module + "/(target|\\d[^/]*)/.*"))
                .isPresent());
  }

  private static DescribedPredicate<JavaAccess<?>> named(String regex) {
    return DescribedPredicate.describe(
        "its name matches " + regex, access -> access.getTarget().getFullName().matches(regex));
  }

  private static DescribedPredicate<JavaClass> packages(String... names) {
    return JavaClass.Predicates.resideInAnyPackage(names);
  }
}
