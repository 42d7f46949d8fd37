package io.rowferry.connectors.mysql.log;

import static java.util.Objects.requireNonNull;

import com.github.shyiko.mysql.binlog.network.DefaultSSLSocketFactory;
import java.io.File;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.Map;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** TLS for the binlog client, with the key store and the trust store of the source's URL. */
final class BinlogTls extends DefaultSSLSocketFactory {
  private static final String KEYS = "database.ssl.keystore";
  private static final String TRUSTED = "database.ssl.truststore";

  private final Map<String, String> settings;
  private final boolean verifies;

  /** Takes the settings of a {@link BinlogAddress}. */
  BinlogTls(Map<String, String> settings, boolean verifies) {
    super("TLS");
    this.settings = settings;
    this.verifies = verifies || settings.containsKey(TRUSTED);
  }

  @Override
  protected void initSSLContext(SSLContext context) throws GeneralSecurityException {
    KeyManager[] keys = null;
    if (settings.containsKey(KEYS)) {
      KeyManagerFactory factory =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      factory.init(load(KEYS), password(KEYS));
      keys = factory.getKeyManagers();
    }
    TrustManager[] trust = {new AnyCertificate()};
    if (verifies) {
      TrustManagerFactory factory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(settings.containsKey(TRUSTED) ? load(TRUSTED) : null);
      trust = factory.getTrustManagers();
    }
    context.init(keys, trust, null);
  }

  private KeyStore load(String store) throws GeneralSecurityException {
    try {
      return KeyStore.getInstance(new File(requireNonNull(settings.get(store))), password(store));
    } catch (IOException | IllegalArgumentException e) {
      throw new GeneralSecurityException(
          settings.get(store) + " cannot be read: " + e.getMessage(), e);
    }
  }

  private char[] password(String store) {
    return settings.getOrDefault(store + ".password", "").toCharArray();
  }

  /** As in the JDBC drivers, the modes PREFERRED and REQUIRED encrypt but do not verify. */
  private static final class AnyCertificate implements X509TrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
