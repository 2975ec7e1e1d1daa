package bigolens;

import java.io.FilePermission;
import java.net.SocketPermission;
import java.net.URLPermission;
import java.security.Permission;

/** Stops the process at any use of files, the network or processes that the search of the source has missed. */
@SuppressWarnings("removal")
final class Guard extends SecurityManager {
    private static final String[] RUNTIMES_OWN = {System.getProperty("java.home"), "/dev/", "/proc/", "/sys/"};

    static void install() {
        try {
            System.setSecurityManager(new Guard());
        } catch (UnsupportedOperationException unavailable) {
            // JDK 18 and later: the search of the source stands alone.
        }
    }

    @Override
    public void checkPermission(Permission permission) {
        boolean isNetwork = permission instanceof SocketPermission || permission instanceof URLPermission;
        if (isNetwork || (permission instanceof FilePermission && !isLoading(permission))) {
            String what = isNetwork ? "uses the network, at " : permission.getActions().equals("execute") ? "starts " : "uses the file ";
            Driver.answer("{\"refused\": " + Json.quoted(what + permission.getName() + Driver.where(new Throwable())) + "}");
            Runtime.getRuntime().halt(0);
        }
    }

    private boolean isLoading(Permission permission) {
        if (!permission.getActions().startsWith("read") || permission.getActions().contains(",")) return false;
        for (Class<?> caller : getClassContext()) {
            if (ClassLoader.class.isAssignableFrom(caller)) return true;
        }
        for (String folder : RUNTIMES_OWN) {
            if (permission.getName().startsWith(folder)) return true;
        }
        return false;
    }
}
