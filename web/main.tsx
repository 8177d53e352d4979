import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/queries.ts";
import { takeTokenFromAddress, whenTokenChanges } from "./api/token.ts";
import { makeRouter } from "./routes.tsx";
import { applyTheme } from "./shell/theme.tsx";

applyTheme();
takeTokenFromAddress();
// A new link that is pasted into an open tab changes only the fragment, and loads nothing.
addEventListener("hashchange", takeTokenFromAddress);
whenTokenChanges(() => queryClient.removeQueries());

createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <RouterProvider router={makeRouter()} />
  </QueryClientProvider>,
);
