package io.rowferry.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.text.Normalizer;
import java.util.Arrays;
import java.util.function.ToIntFunction;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Loads the classes that a copy or a migration over the network needs. The build makes a class-data
 * archive from sample copies, but has no database server, so those copies alone would miss them.
 */
final class ClassArchiveWarmup {
  static final String PROPERTY = "rowferry.training";

  private static final Pattern JARS =
      Pattern.compile("(postgresql|mariadb-java-client|rowferry)-.*");
  private static final Pattern CLASSES =
      Pattern.compile(
          "(org/postgresql|org/mariadb/jdbc|io/rowferry/(activities|cli|workflows/migration|connectors/(postgres|mysql|sql|batch|migration|schema|expression)))/[\\w/$]+\\.class");

  private ClassArchiveWarmup() {}

  /** Runs each of the sample commands, which {@code --then} separates. Returns the exit code. */
  static int run(String[] arguments, ToIntFunction<String[]> command) {
    loadClasses();
    int first = 0;
    for (int end = 0; end <= arguments.length; end++) {
      if (end == arguments.length || arguments[end].equals("--then")) {
        int exitCode = command.applyAsInt(Arrays.copyOfRange(arguments, first, end));
        if (exitCode != 0) {
          return exitCode;
        }
        first = end + 1;
      }
    }
    return 0;
  }

  private static void loadClasses() {
    try {
      for (String path : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
        if (JARS.matcher(new File(path).getName()).matches()) {
          try (JarFile jar = new JarFile(path)) {
            jar.stream()
                .map(JarEntry::getName)
                .filter(CLASSES.asMatchPredicate())
                .forEach(ClassArchiveWarmup::load);
          }
        }
      }
      loadScramClasses();
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void load(String entry) {
    try {
      Class.forName(
          entry.replaceFirst("\\.class$", "").replace('/', '.'),
          false,
          ClassArchiveWarmup.class.getClassLoader());
    } catch (ClassNotFoundException | LinkageError needsAnOptionalLibrary) {
      // A real copy does not load it either.
    }
  }

  /** Loads the JDK classes that a SCRAM login uses. */
  private static void loadScramClasses() throws IOException, GeneralSecurityException {
    try (Socket unconnected = new Socket()) {
      unconnected.setTcpNoDelay(true);
    }
    byte[] salt = new byte[16];
    new SecureRandom().nextBytes(salt);
    String password = Normalizer.normalize("training", Normalizer.Form.NFKC);
    byte[] key =
        SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
            .generateSecret(new PBEKeySpec(password.toCharArray(), salt, 1, 256))
            .getEncoded();
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(key, "HmacSHA256"));
    mac.update(password.getBytes(UTF_8));
  }
}
