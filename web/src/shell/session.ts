import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Session } from "../api/schema";
import type { Resource } from "../hooks/useResource";

export const SessionContext = createContext<Resource<Session>>({ reload() {} });

export const useSession = () => useContext(SessionContext);
