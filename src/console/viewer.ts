import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Viewer } from '../api/console/viewer.js';

export const ViewerContext = createContext<Viewer>({ role: 'reader', scopes: [] });

export const useViewer = (): Viewer => useContext(ViewerContext);
export const useMayChange = (): boolean => useViewer().role !== 'reader';
