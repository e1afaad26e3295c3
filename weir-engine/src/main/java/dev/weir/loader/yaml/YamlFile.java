package dev.weir.loader.yaml;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.YamlUnicodeReader;
import org.snakeyaml.engine.v2.comments.CommentLine;
import org.snakeyaml.engine.v2.common.Anchor;
import org.snakeyaml.engine.v2.composer.Composer;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.ReaderException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.parser.ParserImpl;
import org.snakeyaml.engine.v2.scanner.StreamReader;
import org.snakeyaml.engine.v2.schema.FailsafeSchema;

/** Reads one YAML or JSON document. */
public final class YamlFile {
  private YamlFile() {}

  /** The text, or null once the error is reported. */
  public static @Nullable String decode(byte[] bytes, PolicyProblemCollector problems) {
    YamlUnicodeReader reader = new YamlUnicodeReader(new ByteArrayInputStream(bytes));
    try (reader) {
      StringWriter text = new StringWriter(bytes.length);
      reader.transferTo(text);
      return text.toString();
    } catch (IOException e) {
      String damaged = new String(bytes, reader.getEncoding());
      problems.error(
          FilePosition.of(damaged, Math.max(0, damaged.indexOf('\uFFFD'))),
          "this is not " + reader.getEncoding() + " text; save the file as UTF-8");
      return null;
    }
  }

  /**
   * The document's tree.
   *
   * @throws PolicyProblemCollector.Fatal if the text has no tree that is worth checking
   */
  public static YamlNode parse(
      String source, EnvExpander expander, PolicyProblemCollector problems) {
    String text = YamlUnicodeSpaceCheck.normalize(source);
    try {
      Composer documents = new CappedComposer(Ipv6FlowScalarFix.hide(text), problems);
      YamlNode root = null;
      while (documents.hasNext()) {
        YamlNode document = new YamlTreeBuilder(expander, problems).of(documents.next());
        if (document instanceof YamlNode.Empty) {
          continue;
        }
        if (root != null) {
          throw problems.fatal(
              document.place(), "a policy is one document; remove the '---' line above this");
        }
        root = document;
      }
      if (root == null) {
        throw problems.fatal(
            FilePosition.START, "the file is empty; a policy starts with 'routes:'");
      }
      return root;
    } catch (MarkedYamlEngineException e) {
      throw YamlSyntaxErrors.report(e, text, problems);
    } catch (ReaderException e) {
      throw problems.fatal(
          FilePosition.of(text, text.indexOf(e.getCodePoint())),
          "the character U+%04X cannot be in a policy; remove it, or save the file as UTF-8"
              .formatted(e.getCodePoint()));
    } catch (NumberFormatException e) {
      // The library lets this one escape from an escape that is too large.
      throw problems.fatal(
          FilePosition.of(text, Math.max(0, text.indexOf("\\U"))), YamlSyntaxErrors.BAD_ESCAPE);
    } catch (YamlEngineException e) {
      throw problems.fatal(FilePosition.START, "not valid YAML: " + e.getMessage());
    }
  }

  /** Stops before the library's recursion or its nodes can exhaust the JVM. */
  private static final class CappedComposer extends Composer {
    private final PolicyProblemCollector problems;
    private int depth;
    private int values;

    CappedComposer(String text, PolicyProblemCollector problems) {
      this(
          LoadSettings.builder()
              .setSchema(new FailsafeSchema())
              // The library copies its buffer at each refill, which is quadratic in a long value.
              .setBufferSize(text.length() + 1)
              // The loader caps the text, and the tree caps what aliases make of it.
              .setCodePointLimit(Integer.MAX_VALUE)
              .setMaxAliasesForCollections(Integer.MAX_VALUE)
              .setAllowNonScalarKeys(true)
              .build(),
          text,
          problems);
    }

    private CappedComposer(LoadSettings settings, String text, PolicyProblemCollector problems) {
      super(settings, new ParserImpl(settings, new StreamReader(settings, text)));
      this.problems = problems;
    }

    @Override
    protected SequenceNode composeSequenceNode(Optional<Anchor> anchor) {
      descend();
      SequenceNode node = super.composeSequenceNode(anchor);
      depth--;
      return node;
    }

    @Override
    protected org.snakeyaml.engine.v2.nodes.Node composeMappingNode(Optional<Anchor> anchor) {
      descend();
      var node = super.composeMappingNode(anchor);
      depth--;
      return node;
    }

    @Override
    protected org.snakeyaml.engine.v2.nodes.Node composeScalarNode(
        Optional<Anchor> anchor, List<CommentLine> comments) {
      count();
      return super.composeScalarNode(anchor, comments);
    }

    private void count() {
      if (++values > YamlTreeBuilder.MAX_VALUES) {
        throw problems.fatal(
            FilePosition.of(parser.peekEvent().getStartMark()), YamlTreeBuilder.TOO_LARGE);
      }
    }

    private void descend() {
      count();
      if (++depth > YamlTreeBuilder.MAX_DEPTH) {
        throw problems.fatal(
            FilePosition.of(parser.peekEvent().getStartMark()), YamlTreeBuilder.TOO_DEEP);
      }
    }
  }
}
