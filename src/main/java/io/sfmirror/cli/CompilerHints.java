package io.sfmirror.cli;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Keeps Java's optimizing compiler away from code that is busy only while the process starts, such
 * as class loading. On two cores that work takes a third of an idle sync's CPU time, and never pays
 * off. The classes are listed in compiler-directives.json.
 *
 * <p>A jar cannot set options of the JVM, so this sends the command that {@code jcmd} would. The
 * public way there, through the MBean server, takes longer to start than it saves. So it calls the
 * class behind it, which the jar's manifest opens.
 */
final class CompilerHints {
  private static final String PACKAGE = "com.sun.management.internal.";

  private CompilerHints() {}

  static void apply() {
    try (InputStream directives =
        requireNonNull(CompilerHints.class.getResourceAsStream("compiler-directives.json"))) {
      // Loads the native library that has the commands.
      Class.forName(PACKAGE + "PlatformMBeanProviderImpl");
      Class<?> commands = Class.forName(PACKAGE + "DiagnosticCommandImpl");
      Method instance = commands.getDeclaredMethod("getDiagnosticCommandMBean");
      Method execute = commands.getDeclaredMethod("executeDiagnosticCommand", String.class);
      instance.setAccessible(true);
      execute.setAccessible(true);

      Path file = Files.createTempFile("sfmirror-", ".json");
      try {
        Files.write(file, directives.readAllBytes());
        execute.invoke(instance.invoke(null), "Compiler.directives_add \"" + file + "\"");

      } finally {
        Files.delete(file);
      }
    } catch (ReflectiveOperationException | IOException | RuntimeException | LinkageError e) {
      // A JVM that does not take them only starts more slowly.
      return;
    }
  }
}
