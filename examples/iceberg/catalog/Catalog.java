import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;
import org.eclipse.jetty.servlet.ServletHolder;

/** Iceberg's reference REST catalog, on loopback. It forgets its tables when it stops. */
public class Catalog {
  public static void main(String[] args) throws Exception {
    if (args.length != 2) {
      System.err.println("Usage: Catalog.java PORT WAREHOUSE_FOLDER");
      System.exit(2);
    }
    var catalog = new InMemoryCatalog();
    var warehouse = "file://" + Path.of(args[1]).toAbsolutePath().normalize();
    catalog.initialize("example", Map.of("warehouse", warehouse));

    var context = new ServletContextHandler();
    context.addServlet(new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(catalog))), "/*");
    var server = new Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])));
    server.setHandler(context);
    server.start();
    System.out.println("The catalog is ready at http://127.0.0.1:" + server.getURI().getPort());
    server.join();
  }
}
